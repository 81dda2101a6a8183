package argocd

import (
	"reflect"
	"slices"
	"time"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// syncing is what Argo CD makes of a new commit. It is a deploy.Procedure.
type syncing struct {
	deploy.Operation
	app Application
	// observed is nil where the old side stands for the cluster. earlier has then written that.
	observed *observation
	earlier  Application
}

// resource is an item with what the comparison says of it.
type resource struct {
	*deploy.Item
	status
	// becomesHook says that the cluster has it as an ordinary object, which Argo CD takes for one to prune.
	becomesHook bool
	// isUnstable says that each render gives another.
	isUnstable bool
}

// Outline returns what is known of the sync before anything is rendered.
func (s syncing) Outline() deploy.Operation { return s.Operation }

// Script first asks whether a sync starts. One that does writes every object, changed or not.
func (s syncing) Script(from, to side.Side) deploy.Script {
	script := deploy.Script{Operation: s.Operation, From: from, To: to}
	resources, excluded := s.resources(from, to)
	starts := s.starts(resources, to.Objects)
	script.Notes = slices.Concat(excluded, s.obstacles(resources, starts))
	var tasks []task
	changing := map[manifest.ID]bool{}
	for _, r := range resources {
		var own []task
		var unsynced deploy.UnsyncedBecause
		desired := r.Desired
		switch {
		case desired == nil:
			own = s.prune(r, to.Objects, starts)
		case r.Part == deploy.InHooks && len(r.Events) == 0:
		case starts && s.isWritten(r):
			unsynced = s.keepLiveFields(r)
			own, changing[idOf(desired)] = s.writes(r), r.outOfSync || !s.app.has(respectIgnoreDifferences)
		default:
			unsynced = s.whyUnwritten(r)
			s.leaveAsItIs(r)
		}
		if unsynced != 0 {
			script.Notes = append(script.Notes, deploy.Unsynced{Object: desired, Because: unsynced})
		}
		if tasks = append(tasks, own...); r.Object() != nil {
			script.Items = append(script.Items, r.Item)
		}
	}
	script.Actions = s.inWaves(tasks)
	script.To.Unstable = slices.DeleteFunc(slices.Clone(to.Unstable), func(position int) bool { return !changing[idOf(to.Objects[position])] })
	return script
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
		resources = append(resources, resource{Item: item, status: s.statusOf(item), becomesHook: becomesHook[idOf(object)], isUnstable: unstable[object]})
	}
	return resources, notes
}

// pairable returns the old objects so that each pairs with the new one of its name, also where only one of the two is a hook.
// It leaves out the old hooks that are nothing to a plan.
func (s syncing) pairable(from, to []*manifest.Object) (stored []*manifest.Object, becomesHook map[manifest.ID]bool) {
	next, becomesHook := map[manifest.ID]*manifest.Object{}, map[manifest.ID]bool{}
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
			becomesHook[idOf(object)] = isHook
			// The hook's delete policy then takes the object away, so it leaves.
			if !isHook || !hasPolicy(desired, onSuccess) {
				object = new(*object)
				object.Hook = desired.Hook
			}
		}
		stored = append(stored, object)
	}
	return stored, becomesHook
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

// starts reports whether the Application is out of sync in a way that an automated sync acts on. One that is synced by hand is taken
// to be synced for the same reasons.
func (s syncing) starts(resources []resource, desired []*manifest.Object) bool {
	var objectDiffers, namespaceDiffers, isPrunable bool
	for _, r := range resources {
		switch {
		case r.Desired == nil && r.Managed(), r.becomesHook && r.Stored != nil:
			isPrunable = isPrunable || !s.app.beyondReach(r.Stored).Stays() && !ignoresExtraneous(r.Stored)
		case !r.Managed():
		case isManagedNamespace(r.Desired):
			namespaceDiffers = r.outOfSync
		default:
			objectDiffers = objectDiffers || r.outOfSync
		}
	}
	switch {
	case !s.app.isAutomated():
		return objectDiffers || namespaceDiffers
	case s.app.prunes():
		return (objectDiffers || namespaceDiffers || isPrunable) && !s.app.refusesToEmpty(desired)
	}
	// Without prune, Argo CD wants an object that is neither in sync nor to be pruned. One that it skips is neither.
	return objectDiffers || (namespaceDiffers || isPrunable) && slices.ContainsFunc(desired, IsSkipped)
}

func ignoresExtraneous(object *manifest.Object) bool {
	return slices.Contains(listed(object, compareOptionsAnnotation), "IgnoreExtraneous")
}

// obstacles returns what stops the sync, or holds it up.
func (s syncing) obstacles(resources []resource, starts bool) (notes []deploy.Note) {
	refusals := s.app.refusals()
	if !starts {
		// An Application that was refused before, and that has nothing to deploy, is not this commit's fault.
		if s.Offline && reflect.DeepEqual(refusals, s.earlier.refusals()) {
			return nil
		}
		return refusals
	}
	if len(refusals) == 0 {
		refusals = s.app.Project.refusalsOf(s.toBePermitted(resources), s.app.Destination)
	}
	if s.app.Suspended() {
		notes = append(notes, deploy.Paused{Annotation: skipReconcileAnnotation})
	} else if window, isClosed := s.app.Project.closedWindow(s.app, time.Now()); isClosed {
		notes = append(notes, window)
	}
	return append(notes, refusals...)
}

// toBePermitted returns the objects that Argo CD holds against the project before it writes any.
func (s syncing) toBePermitted(resources []resource) (objects []*manifest.Object) {
	for _, r := range resources {
		if isTask := r.Desired != nil && (r.Managed() || len(r.Events) > 0); isTask {
			objects = append(objects, r.Desired)
		}
	}
	namespace := &manifest.Object{APIVersion: "v1", Kind: "Namespace", Name: s.app.Destination.Namespace}
	isDeclared := slices.ContainsFunc(objects, func(object *manifest.Object) bool { return idOf(object) == namespace.ID() })
	if s.observed != nil && s.observed.lacksNamespace && !isDeclared {
		objects = append(objects, namespace)
	}
	return objects
}

func (s syncing) isWritten(r resource) bool {
	return r.outOfSync || !r.Managed() || isManagedNamespace(r.Desired) || !s.app.has("ApplyOutOfSyncOnly=true")
}

const respectIgnoreDifferences = "RespectIgnoreDifferences=true"

// keepLiveFields gives the desired object the live values of the fields that the sync will leave as they are: the ignored ones, if the
// Application asks for that, and those that are put back.
func (s syncing) keepLiveFields(r resource) (lost deploy.UnsyncedBecause) {
	if !r.Managed() || r.live == nil || r.SameText() {
		return 0
	}
	var pickers []picker
	if s.app.has(respectIgnoreDifferences) {
		pickers = append(pickers, s.app.ignored(r.Desired, r.live.Fields()))
	}
	if s.observed != nil {
		pickers = append(pickers, restored(r.live, s.app.replaces(r.Desired, r.live)))
	}
	if len(pickers) == 0 {
		return 0
	}
	fields := withFieldsOf(merge.Tidy(r.live.Fields()), r.Desired.Fields(), either(pickers...))
	if reflect.DeepEqual(fields, r.Desired.Fields()) {
		return 0
	}
	r.Desired = r.Desired.With(fields, manifest.Format(fields))
	if s.observed != nil || r.isUnstable {
		return 0
	}
	return deploy.IgnoredIsRespected
}

// whyUnwritten is 0 for an object that has no edit to wait for.
func (s syncing) whyUnwritten(r resource) deploy.UnsyncedBecause {
	isEdited := r.outOfSync
	if s.observed == nil && r.Stored != nil {
		isEdited = !r.SameText() && !reflect.DeepEqual(served(r.Stored), served(r.Desired))
	}
	leavesNoTrace := s.observed != nil && r.live == nil && !r.Managed() && !lasts(r.Desired)
	switch {
	case !isEdited, r.isUnstable, leavesNoTrace:
		return 0
	case !r.Managed():
		return deploy.HookStartsNoSync
	case isManagedNamespace(r.Desired):
		return deploy.NamespaceStartsNoSync
	case r.Stored == nil:
		return 0
	case !sameBut(s.app.ignored(r.Desired, nil), served(r.Desired), served(r.Stored)):
		return deploy.RemovalStartsNoSync
	case s.app.has(respectIgnoreDifferences):
		return deploy.IgnoredIsRespected
	}
	return deploy.IgnoredStartsNoSync
}

// leaveAsItIs gives an item that is not written the same object on both sides, or none.
func (s syncing) leaveAsItIs(r resource) {
	if s.observed != nil && r.live != nil {
		r.Stored = r.Desired
	}
	r.Desired, r.Events = r.Stored, nil
}
