package argocd

import (
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// task is the write or the pruning of one item, in one phase.
type task struct {
	item  *deploy.Item
	phase string
	wave  int
	// write is nil for a task that prunes. isLast is the option PruneLast.
	write  *deploy.Write
	isLast bool
	// deletesFirst says why the live object is deleted before the write, if it is.
	deletesFirst deploy.Purpose
}

// prune returns the deletion of an object that leaves, or notes on the item why it stays.
func (s syncing) prune(r resource, left []*manifest.Object, starts bool) []task {
	switch r.Kept = s.app.Kept(r.Stored, left); {
	case !r.Managed():
		r.Kept = deploy.Kept{Because: deploy.IsHook}
		return nil
	case r.becomesHook && starts:
		r.Kept = deploy.Kept{}
	case !starts && !r.Kept.Stays():
		r.Kept = deploy.Kept{Because: deploy.ObjectHas, Setting: "the compare option IgnoreExtraneous, and nothing else starts a sync"}
	}
	// The first waits with its hook. The second may have left long ago, and Argo CD calls the Application synced.
	if isNoNews := r.becomesHook || !s.Offline && ignoresExtraneous(r.Stored); isNoNews && r.Kept.Stays() {
		r.Stored = nil
		return nil
	}
	// Argo CD waits for this even where it then does not prune.
	if starts && s.app.option(r.Stored, "Prune") == "confirm" && !s.app.beyondReach(r.Stored).Stays() {
		r.Notes = append(r.Notes, deploy.AwaitsConfirmation{Option: "Prune=confirm"})
	}
	if r.Kept.Stays() {
		return nil
	}
	return []task{{item: r.Item, phase: duringSync, wave: Wave(r.Stored), isLast: s.app.prunesLast(r.Stored)}}
}

// writes returns one for each phase in which the object is written.
func (s syncing) writes(r resource) (tasks []task) {
	write, first := s.app.write(r.Item, r.live, s.Offline)
	// The old side has the hook, but the cluster has not kept it under that name.
	if s.Offline && r.live != nil && !r.becomesHook && isCleanedUp(r.live) {
		first = deploy.CleanUpHook
	}
	if s.Offline && write.Method.Replace && first == 0 && r.live != nil {
		r.Notes = append(r.Notes, lostByReplacing(r.Desired)...)
	}
	// The options of a live object count only if it is still there.
	if isForced := hasOption(r.Desired, "Force=true") || first == 0 && hasOption(r.live, "Force=true"); isForced && write.Method.ServerSide {
		r.Notes = append(r.Notes, deploy.ForcedOnServer{})
	}
	if waiver := "SkipDryRunOnMissingResource=true"; !s.app.has(waiver) && !hasOption(r.Desired, waiver) {
		r.Notes = append(r.Notes, deploy.NeedsServedKind{Waiver: waiver})
	}
	if r.Managed() {
		return []task{{item: r.Item, phase: duringSync, wave: Wave(r.Desired), write: write, deletesFirst: first}}
	}
	// Such a hook would be shown as new in every plan.
	if !lasts(r.Desired) && s.Name == plan.Upgrade {
		r.Notes = append(r.Notes, deploy.StartsNoSync{})
	}
	for _, event := range r.Events {
		tasks = append(tasks, task{item: r.Item, phase: event, wave: Wave(r.Desired), write: write, deletesFirst: first})
	}
	return tasks
}

// lostByReplacing tells what the API server would, where there is none to ask.
func lostByReplacing(object *manifest.Object) []deploy.Note {
	spec := func(key string) any { return fieldpath.Get[any](object.Fields(), "spec", key) }
	switch {
	case object.Kind == "Job" && object.Group() == "batch" && spec("selector") == nil:
		return []deploy.Note{deploy.CannotBeReplaced{Field: "spec.selector", Certain: !deploy.Expires(object) && object.Hook == nil}}
	case object.Kind == "PersistentVolumeClaim" && object.Group() == "" && spec("volumeName") == nil:
		return []deploy.Note{deploy.CannotBeReplaced{Field: "spec.volumeName"}}
	}
	return nil
}

// write returns how an item is written over the live object, which may be nil, and why that is deleted first, if it is.
func (a Application) write(item *deploy.Item, live *manifest.Object, offline bool) (_ *deploy.Write, deletesFirst deploy.Purpose) {
	object := item.Desired
	write := &deploy.Write{
		Item: item, Manager: fieldManager, Method: merge.Method{ThreeWayJSON: true}, Original: deploy.LastApplied,
		Reading: deploy.Reading{Lookup: deploy.AfterCRDs}, Objection: deploy.ReadMetadata(object), AlsoNeeds: []string{"get"},
	}
	if object.Name == "" {
		write.Objection = deploy.NoName{}
	}
	forces := hasOption(object, "Force=true") || hasOption(live, "Force=true")
	// Argo CD only updates the kinds that hold other objects.
	holdsOthers := crd.Is(object) || object.Kind == "Namespace"
	switch replaces := a.replaces(object, live); {
	case hasPolicy(object, beforeCreation):
		write.Verb, deletesFirst = deploy.Create, deploy.MakeWayForHook
		write.Method = merge.Method{ServerSide: !replaces && a.appliesOnServer(object), Replace: replaces}
	case replaces && forces && !holdsOthers && live != nil:
		write.Verb, write.Method, deletesFirst = deploy.Create, merge.Method{Replace: true}, deploy.ForceReplace
	case replaces:
		write.Method = merge.Method{Replace: true}
	case a.appliesOnServer(object):
		write.Method = merge.Method{ServerSide: true, ForceConflicts: true, Migrate: !offline}
	case forces:
		write.OnImmutable = deploy.RecreateIfInvalid
	}
	return write, deletesFirst
}
