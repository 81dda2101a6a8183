package simulate

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Leftover is an object of the release that only such revisions have as the deployer does not go by.
type Leftover struct {
	// Object is as the latest of them has it.
	Object   *manifest.Object
	Revision deploy.Revision
	// Live is Present, or else could not be read.
	Live Live
}

// ChangedByFailure is the fact that a failed revision has left an object other than the old side has it.
type ChangedByFailure struct {
	Revision int
	// Stays holds the fields that the write does not set right.
	Stays []fieldpath.Path
}

// traceFailures looks in the cluster for what the script's revisions have left, and adds what it finds of an item to its facts.
func (s server) traceFailures(ctx context.Context, trials []*trial) ([]Leftover, error) {
	var revisions []deploy.Revision
	for _, note := range s.script.Notes {
		if revision, is := note.(deploy.Revision); is {
			revisions = append(revisions, revision)
		}
	}
	if len(revisions) == 0 || !s.script.Runs() {
		return nil, nil
	}
	var known []*manifest.Object
	for _, t := range trials {
		if t.Managed() || t.Written {
			known = append(known, t.Object())
		}
	}
	failures := failuresBeside(s.script.From.Chart, revisions)
	_, err := parallel.Map(ctx, trials, func(ctx context.Context, t *trial) (struct{}, error) {
		return struct{}{}, s.traceChanges(ctx, t, failures)
	})
	if err != nil {
		return nil, err
	}
	return s.leftovers(ctx, s.script.Release, revisions, known)
}

// leftovers finds the objects of the revisions that are not among the known ones, and that the release still owns.
func (s server) leftovers(ctx context.Context, release merge.Release, revisions []deploy.Revision, known []*manifest.Object) ([]Leftover, error) {
	seen := map[key]bool{}
	for _, object := range known {
		seen[keyOf(object)] = true
	}
	var candidates []Leftover
	for _, revision := range revisions {
		for _, object := range revision.Objects {
			if !seen[keyOf(object)] {
				candidates, seen[keyOf(object)] = append(candidates, Leftover{Object: object, Revision: revision}), true
			}
		}
	}
	found, err := parallel.Map(ctx, candidates, func(ctx context.Context, left Leftover) (_ Leftover, err error) {
		left.Live, err = s.readWhole(ctx, left.Object)
		return left, err
	})
	return slices.DeleteFunc(found, func(left Leftover) bool {
		live := left.Live.Object
		going := fieldpath.Get[any](live, "metadata", "deletionTimestamp") != nil
		// A revision in between may have had it too, and let it go on purpose.
		keptOnPurpose := left.Revision.Repaired && merge.Annotation(live, merge.PolicyAnnotation) != ""
		return left.Live.Err == nil && (!release.Owns(live) || going || keptOnPurpose)
	}), err
}

func (s server) readWhole(ctx context.Context, object *manifest.Object) (live Live, err error) {
	t := &trial{Outcome: Outcome{Item: deploy.Item{Stored: object}}}
	if err = s.address(t); err == nil {
		live, err = s.read(ctx, t, true)
	}
	if err != nil {
		return Live{}, fmt.Errorf("%s: %w", diff.Name(object), err)
	}
	return live, nil
}

// traceChanges reads the live object only if a failed revision has it otherwise than the old side.
func (s server) traceChanges(ctx context.Context, t *trial, failures []failedRevision) (err error) {
	if !t.Managed() || !t.Written || !slices.ContainsFunc(failures, func(f failedRevision) bool { return f.alters(t.Desired, t.Stored) }) {
		return nil
	}
	live := t.Live
	if !live.Whole && !live.Gone() {
		if live, err = s.readWhole(ctx, t.Desired); err != nil {
			return err
		}
	}
	var found ChangedByFailure
	for _, failure := range slices.Backward(failures) {
		failed := failure.objects[keyOf(t.Desired)]
		deleted := failed == nil && t.Stored != nil && live.Gone()
		if deleted || t.Owner.Owns(live.Object) && len(writtenBy(failed, t.Stored, live.Object)) > 0 {
			found.Revision, found.Stays = failure.number, append(found.Stays, outlasting(t, failed, live.Object)...)
		}
	}
	if found.Revision > 0 {
		t.Facts = append(t.Facts, found)
	}
	return nil
}

// outlasting returns the fields of a failed revision's object that the item's write leaves. A patch takes away only what
// the old side has, and a server-side apply all but the keys that came as stringData.
func outlasting(t *trial, failed *manifest.Object, live map[string]any) (paths []fieldpath.Path) {
	method := t.Write.Method
	if failed == nil || method.Replace {
		return nil
	}
	after, err := method.Patched(merge.Input{Stored: t.Stored, Desired: t.Sent(t.Desired), Live: live})
	if err != nil {
		return nil // The write is refused then.
	}
	stored := served(t.Stored)
	for _, difference := range writtenBy(failed, t.Desired, after) {
		path := difference.Path
		wasStringData := path[0].Key == "data" && fieldpath.Get[any](failed.Fields(), "stringData", path[len(path)-1].Key) != nil
		if !hasAll(path.Get(stored), difference.After) && (wasStringData || !method.ServerSide) {
			paths = append(paths, path)
		}
	}
	return paths
}

// failedRevision is one that came after the old side, or else is repaired.
type failedRevision struct {
	number   int
	repaired bool
	objects  map[key]*manifest.Object
}

func failuresBeside(old *plan.Chart, revisions []deploy.Revision) (failures []failedRevision) {
	for _, revision := range revisions {
		if revision.Repaired || old != nil && revision.Number > old.Revision {
			failure := failedRevision{number: revision.Number, repaired: revision.Repaired, objects: map[key]*manifest.Object{}}
			for _, object := range revision.Objects {
				failure.objects[keyOf(object)] = object
			}
			failures = append(failures, failure)
		}
	}
	return failures
}

// alters reports whether the revision makes, changes or deletes the object. stored may be nil.
func (f failedRevision) alters(object, stored *manifest.Object) bool {
	failed := f.objects[keyOf(object)]
	if failed == nil || stored == nil {
		return failed != stored
	}
	return failed.Text != stored.Text
}

// writtenBy returns the differences from another manifest to a failed revision's that the live object shows.
func writtenBy(failed, other *manifest.Object, live map[string]any) []fieldpath.Difference {
	if failed == nil {
		return nil
	}
	return slices.DeleteFunc(fieldpath.Compare(served(other), served(failed)), func(d fieldpath.Difference) bool {
		return merge.Blank(d.Before) && merge.Blank(d.After) || !hasAll(d.Path.Get(live), d.After)
	})
}

// served returns a manifest as the server would spell it, without defaults. It is nil for nil.
func served(object *manifest.Object) map[string]any {
	if object == nil {
		return nil
	}
	return merge.Tidy(merge.Canonical(secrets.AsServed(merge.Placed(object))))
}

// hasAll reports whether a value holds all that is wanted, and whatever else. Only nothing has all of nothing.
func hasAll(value, wanted any) bool {
	if value == nil || wanted == nil {
		return reflect.DeepEqual(value, wanted)
	}
	return !slices.ContainsFunc(fieldpath.Compare(value, wanted), func(d fieldpath.Difference) bool { return !merge.Blank(d.After) })
}
