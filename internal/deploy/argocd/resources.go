package argocd

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// resource is an item with what the comparison says of it.
type resource struct {
	*deploy.Item
	status
	// becomesHook says that the cluster has it as an ordinary object, which Argo CD takes for one to prune.
	becomesHook bool
	// isTakenForPruned says that this sync may not create that hook.
	isTakenForPruned bool
	// isUnstable says that each render gives another.
	isUnstable bool
}

// resources returns those that Argo CD looks at, and notes on those of the kinds that it passes over.
func (s syncing) resources(from, to side.Side) (resources []resource, notes []deploy.Note) {
	stored, becomesHook := s.pairable(from.Objects, to.Objects)
	unstable := map[*manifest.Object]bool{}
	for _, position := range to.Unstable {
		unstable[to.Objects[position]] = true
	}
	for _, item := range s.Items(stored, to.Objects) {
		object, isEdited := item.Object(), item.Desired != nil && !item.SameText()
		if s.app.excludes(object) {
			if isEdited {
				notes = append(notes, deploy.Unsynced{Object: object, Because: deploy.KindIsExcluded})
			}
			continue
		}
		if isEdited && s.app.Filter.mayExclude(object) {
			notes = append(notes, deploy.UsuallyExcluded{Object: object})
		}
		if IsSkipped(object) {
			continue
		}
		// With no cluster, the old side is all there is to say whether it was deployed.
		if item.Stored != nil && s.Offline && IsSkipped(item.Stored) {
			item.Stored = nil
		}
		item.Marks, item.Keep = s.app.Tracking.marks(object), keepWith(object)
		if s.app.NotesOn != nil && item.Desired != nil {
			item.Notes = s.app.NotesOn(object)
		}
		r := resource{Item: item, status: s.statusOf(item), isUnstable: unstable[object]}
		if former := becomesHook[idOf(object)]; former != nil {
			r.becomesHook, r.isTakenForPruned = true, !item.Managed() && s.takesForPruned(former, object)
		}
		resources = append(resources, r)
	}
	return resources, notes
}

// pairable returns the old objects so that each pairs with the new one of its name, also where only one of the two is a hook.
// It leaves out the old hooks that are nothing to a plan.
func (s syncing) pairable(from, to []*manifest.Object) (stored []*manifest.Object, becomesHook map[manifest.ID]*manifest.Object) {
	next, becomesHook := map[manifest.ID]*manifest.Object{}, map[manifest.ID]*manifest.Object{}
	for _, object := range to {
		next[idOf(object)] = object
	}
	for _, object := range from {
		desired := next[idOf(object)]
		wasHook, isHook := object.Hook != nil, desired != nil && desired.Hook != nil
		switch {
		// A cluster may have any number of runs of a hook. A render does not tell of one that has left no trace.
		case wasHook && desired == nil && !s.Offline, wasHook && !isHook && s.Offline && !lasts(object):
			continue
		case desired != nil && wasHook != isHook && (wasHook || s.RunsHook(desired)):
			if isHook {
				becomesHook[idOf(object)] = object
			}
			// Where the hook does not outlast the sync, the object leaves.
			if !isHook || !hasPolicy(desired, onSuccess) && !s.takesForPruned(object, desired) {
				object = new(*object)
				object.Hook = desired.Hook
			}
		}
		stored = append(stored, object)
	}
	return stored, becomesHook
}

// takesForPruned reports whether an object is deleted to make way for the hook that it becomes, and the hook may then not be created. Argo CD keeps
// one result for each name and phase, and by then has that of the pruning.
func (s syncing) takesForPruned(object, hook *manifest.Object) bool {
	isInSameWave := slices.Equal(hook.Hook.Events, []string{duringSync}) && Wave(object) == Wave(hook) && !s.app.prunesLast(object)
	return isInSameWave && hasPolicy(hook, beforeCreation)
}

func (s syncing) statusOf(item *deploy.Item) (found status) {
	switch {
	case item.Desired == nil:
		return status{live: item.Stored}
	case s.observed == nil:
		found = s.app.statusBeside(s.earlier, item.Stored, item.Desired)
	default:
		var isKnown bool
		if found, isKnown = s.observed.statuses[idOf(item.Desired)]; !isKnown {
			found.outOfSync = true
		}
	}
	// Argo CD does not see a live object that the project does not permit.
	if _, refused := s.app.Project.refuses(item.Desired, s.app.Destination); refused != "" && !isManagedNamespace(item.Desired) {
		// One that has been refused all along is no news to a pull request.
		_, refusedBefore := s.earlier.Project.refuses(item.Desired, s.earlier.Destination)
		found.outOfSync = found.outOfSync || refusedBefore == ""
	}
	return found
}
