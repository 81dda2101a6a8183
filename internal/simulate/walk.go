package simulate

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// walk takes the steps in Helm's order, over a picture of the cluster that it keeps up to date.
type walk struct {
	predictor
	picture             picture
	housekeeping, steps []Step
	unchecked           []side.Unchecked

	// originals holds each object of the manifest that Helm has an original for: a stored or an adopted one.
	originals map[key]*manifest.Object
	// namespaceAssumed says that Helm makes sure of a namespace which could not be read.
	namespaceAssumed bool
	// afterManifest says that the last hooks are running.
	afterManifest bool
	// jobs holds the hook Jobs that have run, and quotas the quotas of each namespace that was written to.
	jobs   []job
	quotas map[string][]*ledger
	// quotasUnread counts what is created in each namespace whose quotas these credentials may not list.
	quotasUnread map[string]int
	// These hold what was compiled or decoded once.
	rollouts map[*effect]rollout
	policies policyCache
	schemas  map[schemaKey]*crd.Schema
}

// rule finds what a write will meet because of earlier ones, which its dry-run cannot have shown.
type rule func(w *walk, ctx context.Context, step *Step, write *effect) *Failure

func rules() []rule {
	return []rule{
		(*walk).unreadable, (*walk).nameTaken, (*walk).namespaceUnusable, (*walk).invalidLabels, (*walk).unknownFieldInList,
		(*walk).variableSetTwice, (*walk).versionWithdrawn, (*walk).schemaNarrowed, (*walk).podSecurityRaised, (*walk).alreadyAllocated,
		(*walk).nodePortOutOfRange, (*walk).tooLargeToApply, (*walk).overQuota, (*walk).webhookWithoutServer,
	}
}

func (p predictor) walk(ctx context.Context, housekeeping, steps []Step) (*walk, error) {
	w := &walk{
		predictor: p, picture: picture{earlier: p.around.Earlier, stored: p.storedObjects(steps)}, housekeeping: slices.Clone(housekeeping), steps: slices.Clone(steps),
		originals: originals(steps), quotas: map[string][]*ledger{}, quotasUnread: map[string]int{},
		schemas: map[schemaKey]*crd.Schema{}, rollouts: map[*effect]rollout{},
	}
	if p.cluster != nil && p.Flags.merges() {
		w.picture.reader = &reader{cluster: p.cluster, api: p.api}
	}
	if p.Runs() {
		w.run(ctx)
	}
	if r := w.picture.reader; r != nil && r.err != nil {
		return nil, r.err
	}
	return w, w.findClaims(ctx)
}

func (w *walk) run(ctx context.Context) {
	w.uninstallFirst(ctx)
	for step := range w.each(func(step Step) bool { return step.Part == InCRDs && w.writes(step) }) {
		w.write(ctx, step)
	}
	w.keepHouse(ctx)
	w.runHooks(ctx, w.Events[0])
	for step := range w.each(func(step Step) bool { return step.Managed() && step.Desired != nil }) {
		w.write(ctx, step)
	}
	for step := range w.each(Step.Deleted) {
		w.deleteLeaving(ctx, step)
	}
	w.afterManifest = true
	w.runHooks(ctx, w.Events[1])
	// Controllers try again and again, so the manifest's pods meet the cluster as it is in the end.
	w.checkPods(ctx, slices.Collect(w.each(func(step Step) bool { return step.Managed() && step.Desired != nil }))...)
	for step := range w.each(func(step Step) bool { return step.Folder != FolderAgrees }) {
		step.JobMayWrite = w.jobThatMayWriteCRD(ctx, step.Desired.Name)
	}
}

func (w *walk) each(test func(Step) bool) func(yield func(*Step) bool) {
	return func(yield func(*Step) bool) {
		for i := range w.steps {
			if test(w.steps[i]) && !yield(&w.steps[i]) {
				return
			}
		}
	}
}

// runHooks deletes those that ask for it only when all of the event have succeeded, as Helm does.
func (w *walk) runHooks(ctx context.Context, event string) {
	hooks := running(w.steps, event)
	for _, hook := range hooks {
		if deletesHook(hook.Desired, beforeCreation) {
			earlier := w.picture.own.last[keyOf(hook.Desired)]
			justAHook := earlier != nil && !earlier.managed
			if w.delete(ctx, hook) && !justAHook {
				hook.Replaces = true
			}
		}
		if hook.Serving == Late {
			hook.JobMayWrite = w.jobThatMayWriteCRD(ctx, hook.Definition.Object.Name)
		}
		w.write(ctx, hook)
		w.checkPods(ctx, hook)
		w.waitFor(ctx, hook)
	}
	for _, hook := range hooks {
		if hook.DeletedOnSuccess() {
			w.delete(ctx, hook)
		}
	}
}

// found returns the object that the step meets in its turn, or nil.
func (w *walk) found(step *Step) *manifest.Object {
	if own := w.picture.own.last[keyOf(step.Object())]; own != nil {
		return own.after
	}
	return step.Before()
}

func (w *walk) write(ctx context.Context, step *Step) {
	w.Method = w.MethodFor(step.Desired)
	w.findCreator(step)
	w.mergeAgain(step)
	write := &effect{release: w.Release, written: step.Desired, before: w.found(step), after: step.after(), at: step.At, managed: step.Managed()}
	failure := w.judgeDryRun(ctx, step, write)
	failure = graver(failure, w.admit(ctx, step, write, failure == nil && !w.accepted(*step)))
	for _, rule := range rules() {
		failure = graver(failure, rule(w, ctx, step, write))
	}
	if failure != nil && failure.Reason == merge.Immutable && w.OptionsOf(step.Desired).Recreate {
		step.Replaces, failure, write.before = w.delete(ctx, step), nil, nil
	}
	if failure.Certain() {
		failure.Unless = w.jobThatMayClear(ctx, step, failure)
	}
	if failure.Certain() && w.Deployer != nil && w.Deployer.HasPlaceholders {
		failure.Unless = "the values that could not be had here make it otherwise"
	}
	step.Failure = graver(graver(w.lacksNamespace(step), step.Failure), failure)
	if step.Failure != nil {
		step.Unchecked, step.Gaps = "", nil
	}
	w.picture.own.add(write)
}

// delete reports whether there was an object to delete.
func (w *walk) delete(ctx context.Context, step *Step) bool {
	deletion := &effect{release: w.Release, written: step.Object(), before: w.found(step), at: step.At}
	if deletion.before == nil {
		return false
	}
	failure := w.admitDeletion(ctx, step, deletion)
	step.Failure = graver(step.Failure, failure)
	if failure.Certain() && step.Deleted() && w.IgnoresFailedDeletes {
		step.Stays = "a policy refuses its deletion, and Helm goes on"
		return false
	}
	w.giveBack(ctx, deletion)
	w.picture.own.add(deletion)
	return true
}

func (w *walk) deleteLeaving(ctx context.Context, step *Step) {
	step.Failure = w.unreadable(ctx, step, nil)
	w.delete(ctx, step)
}

// graver prefers a certain failure, and otherwise the first.
func graver(first, second *Failure) *Failure {
	moreCertain := second.Certain() && !first.Certain()
	if first == nil || moreCertain {
		return second
	}
	return first
}

func refused(message string) *Failure {
	return &Failure{Refusal: merge.Refusal{Reason: merge.Rejected, Message: message}}
}

// refusedAfter is a refusal that an earlier effect brings about, and so is certain only once that has settled.
func (w *walk) refusedAfter(cause *effect, message string) *Failure {
	failure := refused(message)
	if !w.picture.settled(cause) {
		failure.Unless = "it is written before the API server has taken in " + nameOf(cause)
	}
	return failure
}

// note tells, once, of something that could not be checked.
func (w *walk) note(message string) {
	if note := (side.Unchecked{Message: message}); !slices.Contains(w.unchecked, note) {
		w.unchecked = append(w.unchecked, note)
	}
}
