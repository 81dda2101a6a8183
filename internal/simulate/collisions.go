package simulate

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func nameOf(e *effect) string { return diff.Name(e.written).String() }

func originals(steps []Step) map[key]*manifest.Object {
	found := map[key]*manifest.Object{}
	for _, step := range slices.Backward(steps) {
		switch {
		case !step.Managed():
		case step.Stored != nil:
			found[keyOf(step.Stored)] = step.Stored
		case step.Adopted:
			found[keyOf(step.Desired)] = step.Desired
		}
	}
	return found
}

// findCreator notes the other release of the batch that will have created an object which is new to this one.
func (w *walk) findCreator(step *Step) {
	if !step.New() || step.Live.Exists() {
		return
	}
	k := keyOf(step.Desired)
	if earlier := w.around.Earlier.last(k); earlier.leavesObject() {
		step.CreatedBy = earlier.release
	} else if beside := w.around.Unordered.last(k); beside.creates() {
		step.CreatedBy = beside.release
	}
}

// nameTaken finds an object that is there when Helm does not expect one.
func (w *walk) nameTaken(_ context.Context, step *Step, _ *effect) *Failure {
	if w.sync() != nil {
		return nil
	}
	k := keyOf(step.Desired)
	own := w.picture.own.last[k]
	exists := func(message string) *Failure {
		return &Failure{Refusal: merge.Refusal{Reason: merge.Exists, Message: message}}
	}
	step.Collides = step.Collides || own.leavesObject()
	switch {
	case step.Part == InHooks && own.leavesObject() && !w.Method.ServerSide:
		return exists(w.writtenFirst(own, step) + ", and its delete policy does not let Helm delete that")
	case own.leavesObject() && w.Method.ServerSide && runsOtherPod(own.written, step.Desired):
		return exists(w.writtenFirst(own, step) + " with another pod template, which no Job can change")
	case step.Managed() && own.leavesObject() && w.expectsNone(step):
		return exists(w.writtenFirst(own, step) + ", and Helm then fails as it exists")
	case own == nil && w.surprises(*step) && w.failsWithoutOriginal(step):
		return exists("it exists, and Helm fails on an object that the revision it starts from does not have")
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

// surprises reports whether the object is live and new to the manifest, with no check of ownership to find that first.
func (o Operation) surprises(step Step) bool {
	return o.sync() == nil && !o.ChecksOwnership && step.Managed() && step.Stored == nil && !step.Repeat && step.Live.Exists()
}

// expectsNone reports whether Helm fails on finding an object of the manifest that it did not find at the start.
func (w *walk) expectsNone(step *Step) bool {
	if w.CreatesOutright && len(w.originals) == 0 {
		return !w.Method.ServerSide
	}
	return w.originals[keyOf(step.Desired)] == nil && w.failsWithoutOriginal(step)
}

func (w *walk) failsWithoutOriginal(step *Step) bool {
	if !w.Helm.PatchesUnowned() {
		return true
	}
	// A patch from the live object removes its resourceVersion, without which no custom resource can be updated.
	return w.Method.PatchesClientSide() && merge.Custom(step.Desired.Fields())
}

func (w *walk) writtenFirst(own *effect, step *Step) string {
	switch {
	case own.written == step.Desired:
		return "the hook's own first run has created it"
	case own.written.Hook != nil:
		return "a hook of the same name creates it first"
	case own.managed:
		return "the manifest creates it first"
	case own.written.Source == "":
		return "--create-namespace creates it first"
	}
	return "crds/ creates it first"
}

// mergeAgain patches an object of the manifest onto what this operation has already left under its name.
func (w *walk) mergeAgain(step *Step) {
	k := keyOf(step.Desired)
	own := w.picture.own.last[k]
	if own == nil || step.Outcome == nil || !step.Managed() {
		return
	}
	outcome := *step.Outcome
	// Helm takes the object that it has just created for the original.
	original := own.written
	if stored := w.originals[k]; stored != nil {
		original = stored
	}
	switch {
	case own.deletes():
		outcome.After = merge.Recreated(merge.Input{Stored: step.Stored, Desired: w.sent(*step), Live: outcome.Live})
	case !w.Method.PatchesClientSide():
		return
	case reflect.DeepEqual(own.written.Fields(), step.Desired.Fields()):
		// The server has already said what this patch leaves, defaults and all.
		outcome.After = own.after.Fields()
	default:
		after, err := w.Method.Patched(merge.Input{Stored: original, Desired: w.sent(*step), Live: own.after.Fields()})
		if refusal, isRefusal := errors.AsType[*merge.Refusal](err); isRefusal {
			outcome.Refusal = refusal
		} else {
			outcome.After = after
		}
	}
	step.Outcome = &outcome
}
