package simulate

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// CreatedFirst is the fact that another release of the batch will have created an object which is new to this one.
type CreatedFirst struct{ By merge.Release }

// NameTaken is the Cause for a write that meets an object which the same script has left under its name.
type NameTaken struct {
	// By is the part of the release that has written it. Itself says that this was an earlier run of the same hook.
	By     deploy.Part
	Itself bool
	// OtherPod says that the write would pass, but that it changes the pod template of a Job.
	OtherPod bool
}

// NoOriginal is the Cause for a live object that the deployer does not expect, as the old side does not have it.
type NoOriginal struct{}

// names finds an object that is there when the deployer does not expect one.
type names struct{ originals map[key]*manifest.Object }

func newNames(trials []*trial) names { return names{originals: originalsOf(trials)} }

// originalsOf returns each object of the manifest that the deployer has an original for: a stored or an adopted one.
func originalsOf(trials []*trial) map[key]*manifest.Object {
	found := map[key]*manifest.Object{}
	for _, t := range slices.Backward(trials) {
		if t.Managed() && (t.Stored != nil || t.Adopted) {
			found[keyOf(t.Object())] = cmp.Or(t.Stored, t.Desired)
		}
	}
	return found
}

func (n names) judge(_ context.Context, v view, t turn) []Fact {
	return append(createdFirst(v, t), failing(n.taken(v, t))...)
}

func createdFirst(v view, t turn) []Fact {
	if !t.New() || t.Live.Exists() {
		return nil
	}
	k := keyOf(t.Desired)
	if earlier := v.around.Earlier.last(k); earlier.leavesObject() {
		return []Fact{CreatedFirst{By: earlier.release}}
	}
	if beside := v.around.Unordered.last(k); beside.creates() {
		return []Fact{CreatedFirst{By: beside.release}}
	}
	return nil
}

func (n names) taken(v view, t turn) *Failure {
	k, write := keyOf(t.Desired), t.Write
	own := v.own.last[k]
	if own == nil && t.unexpected() && write.Original == deploy.StoredManifestOnly {
		return &Failure{Reason: merge.Exists, Cause: NoOriginal{}}
	}
	if !own.leavesObject() {
		return nil
	}
	cause := NameTaken{By: own.part, Itself: own.written == t.Desired, OtherPod: write.Method.ServerSide && runsOtherPod(own.written, t.Desired)}
	fails := write.Original == deploy.StoredManifestOnly && n.originals[k] == nil
	if creates := write.Verb == deploy.Create || write.Verb == deploy.CreateUnlessAdopting && len(n.originals) == 0; creates {
		fails = !write.Method.ServerSide
	}
	if fails || cause.OtherPod {
		return &Failure{Reason: merge.Exists, Cause: cause}
	}
	return nil
}

func runsOtherPod(first, second *manifest.Object) bool {
	if keyOf(first).kind != (kind{"batch", "Job"}) {
		return false
	}
	containers := func(job *manifest.Object) any {
		return fieldpath.Get[any](merge.Canonical(job.Fields()), "spec", "template", "spec", "containers")
	}
	// A field that only one of them has may be a default that is spelt out.
	return slices.ContainsFunc(fieldpath.Compare(containers(first), containers(second)), func(d fieldpath.Difference) bool {
		return d.Before != nil && d.After != nil
	})
}

// mergedAgain returns the item's write on what the script has already left under its name. own and original may be nil.
func mergedAgain(t *trial, own *effect, original *manifest.Object) *merge.Outcome {
	if own == nil || t.Merged == nil || !t.Managed() {
		return t.Merged
	}
	again, method := *t.Merged, t.Write.Method
	switch {
	case own.deletes():
		again.After = merge.Recreated(merge.Input{Stored: t.Stored, Desired: t.Sent(t.Desired), Live: again.Live})
	case !method.PatchesClientSide():
	case reflect.DeepEqual(own.written.Fields(), t.Desired.Fields()):
		// The server has already said what this patch leaves, defaults and all.
		again.After = own.after.Fields()
	default:
		// With no other original, the object that has just been created serves as one.
		after, err := method.Patched(merge.Input{Stored: cmp.Or(original, own.written), Desired: t.Sent(t.Desired), Live: own.after.Fields()})
		if refusal, isRefusal := errors.AsType[*merge.Refusal](err); isRefusal {
			again.Refusal = refusal
		} else {
			again.After = after
		}
	}
	return &again
}

// NamesakeFirst is the Excuse for a hook that is applied over an object of the manifest, whose write has changed who owns what.
type NamesakeFirst struct{}

type fieldsTakenFirst struct{}

func (fieldsTakenFirst) lifts(_ context.Context, v view, t turn, refusal *merge.Refusal) *lift {
	own := v.own.last[keyOf(t.Desired)]
	movesOwners := t.Write.Method.Migrate || t.Write.Method.ForceConflicts
	if refusal.Reason == merge.Conflict && own.leavesObject() && own.part == deploy.InManifest && movesOwners {
		return &lift{excuse: NamesakeFirst{}}
	}
	return nil
}
