package simulate

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Drift is an object in which the cluster differs from the stored release.
type Drift struct {
	Object *manifest.Object
	// Expected is the object as the release wants it. Live is nil, and Fields empty, if it was deleted.
	Expected, Live map[string]any
	Fields         []DriftedField
	// Conflict says that the next upgrade would fail on it.
	Conflict bool
	// Leftover is set, and Expected is nil, for an object that only another revision has.
	Leftover *Leftover
}

// DriftedField is one field that differs.
type DriftedField struct {
	Path     fieldpath.Path
	Managers []string
	// FailedRevision is the one that has changed it, or 0.
	FailedRevision int
	// Undone says that an upgrade to the same manifest would set the field back.
	Undone bool
}

// Drifts compares a release's stored side with the cluster, and says what an upgrade by this method would do about each
// difference if it wrote the same side again. revisions are those of a release that has had a failure. It only reads.
func Drifts(ctx context.Context, client Server, release merge.Release, method merge.Method, stored side.Side, revisions ...deploy.Revision) ([]Drift, error) {
	s, err := newServer(client, setting{})
	if err != nil {
		return nil, err
	}
	// Of an object that is rendered twice, the last copy is the one that the cluster has.
	lastFirst := slices.Clone(stored.Objects)
	slices.Reverse(lastFirst)
	items := slices.DeleteFunc(deploy.Pair(lastFirst, nil), func(item *deploy.Item) bool { return item.Repeat || item.Stored.Name == "" })
	slices.Reverse(items)
	failures := failuresBeside(stored.Chart, revisions)
	drifts, err := parallel.Map(ctx, items, func(ctx context.Context, item *deploy.Item) (Drift, error) {
		drift, err := s.drift(ctx, item.Stored, release, method, failures)
		if err != nil {
			err = fmt.Errorf("%s: %w", diff.Name(item.Stored), err)
		}
		return drift, err
	})
	if err != nil {
		return nil, err
	}
	leftovers, err := s.leftovers(ctx, release, revisions, stored.Objects)
	for _, left := range leftovers {
		drifts = append(drifts, Drift{Object: left.Object, Live: left.Live.Object, Leftover: &left})
	}
	return slices.DeleteFunc(drifts, func(drift Drift) bool { return drift.Object == nil }), err
}

// drift returns the zero value for an object that has not drifted.
func (s server) drift(ctx context.Context, stored *manifest.Object, release merge.Release, method merge.Method, failures []failedRevision) (Drift, error) {
	t := &trial{Outcome: Outcome{Item: deploy.Item{Stored: stored, ReadsStored: true}}}
	err := s.address(t)
	if err == nil {
		t.Live, err = s.read(ctx, t, true)
	}
	_, unserved := FactOf[StoredUnserved](&t.Outcome)
	switch {
	case err != nil:
		return Drift{}, err
	case t.Live.Err != nil:
		return Drift{}, t.Live.Err
	case t.Live.Gone():
		return Drift{Object: stored, Expected: release.Marked(stored)}, nil
	case unserved:
		return Drift{}, fmt.Errorf("the cluster no longer serves %s, so it cannot be compared; rewrite the release with the mapkubeapis plugin", stored.APIVersion)
	}
	in := merge.Input{At: t.At, Stored: stored, Desired: release.Marked(stored), Live: t.Live.Object}
	expected, err := (merge.Method{ThreeWayJSON: true}).Patched(in)
	if err != nil {
		return Drift{}, err
	}
	live, _ := fieldpath.Rewrite(in.Live, expected, func(path fieldpath.Path, value, other any) (any, fieldpath.Edit) {
		switch {
		case other != nil:
			return nil, fieldpath.Descend
		case addsToList(stored, path, value):
			return value, fieldpath.Replace
		}
		return nil, fieldpath.Delete
	})
	expected, changedBy := withoutFailures(expected, in, failures)
	differences := fieldpath.Compare(merge.Tidy(expected), merge.Tidy(live))
	if len(differences) == 0 {
		return Drift{}, nil
	}
	next, err := merge.Merger{Client: s.client, Method: method, Where: merge.Local}.Apply(ctx, in)
	drift := Drift{Object: stored, Expected: expected, Live: live, Conflict: next.Refusal != nil && next.Refusal.Reason == merge.Conflict}
	owners := merge.OwnersOf(in.Live)
	for _, difference := range differences {
		drift.Fields = append(drift.Fields, DriftedField{
			Path: difference.Path, Managers: owners.Of(difference.Path), FailedRevision: changedBy[difference.Path.String()],
			Undone: reflect.DeepEqual(difference.Path.Get(next.After), difference.Before),
		})
	}
	return drift, err
}

// withoutFailures takes out of the expected object what failed revisions have added, which a patch would leave. It also
// returns the revision that has changed each field, by the field's path.
func withoutFailures(expected map[string]any, in merge.Input, failures []failedRevision) (map[string]any, map[string]int) {
	changedBy, added := map[string]int{}, map[string]bool{}
	for _, failure := range slices.Backward(failures) {
		for _, difference := range writtenBy(failure.objects[keyOf(in.Stored)], in.Stored, in.Live) {
			path := difference.Path
			adds := difference.Before == nil && path.Get(in.Desired) == nil
			// Any other field of an earlier revision may have left the chart since, and be the server's default now.
			noDefault := path[len(path)-1].InList || path[0].Key == "data" || path[0].Key == "metadata"
			if !failure.repaired || adds && noDefault {
				changedBy[path.String()], added[path.String()] = failure.number, adds
			}
		}
	}
	if len(added) == 0 {
		return expected, nil
	}
	expected, _ = fieldpath.Rewrite(expected, nil, func(path fieldpath.Path, _, _ any) (any, fieldpath.Edit) {
		if added[path.String()] {
			return nil, fieldpath.Delete
		}
		return nil, fieldpath.Descend
	})
	return expected, changedBy
}

// addsToList is asked about a live field that a patch to the stored object would take away. That may be a default, and
// so is drift only if it adds to a list which the chart owns whole.
func addsToList(stored *manifest.Object, path fieldpath.Path, value any) bool {
	isItem := func(step fieldpath.Step) bool { return step.InList }
	_, isList := value.([]any)
	_, chartHasList := path.Get(stored.Fields()).([]any)
	// Only a CRD's schema has defaults that are lists within an item.
	addedToItem := slices.ContainsFunc(path, isItem) && !merge.Custom(stored.Fields())
	addedByAdmission := isPod(stored) && strings.HasPrefix(path.String(), "spec.tolerations")
	return !addedByAdmission && (isItem(path[len(path)-1]) || isList && (chartHasList || addedToItem))
}
