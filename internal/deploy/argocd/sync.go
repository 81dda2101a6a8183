package argocd

import (
	"cmp"
	"reflect"
	"slices"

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
		case starts && r.isTakenForPruned:
			unsynced = deploy.HookIsTakenForPruned
			s.leaveAsItIs(r)
		case starts && s.isWritten(r):
			unsynced = cmp.Or(s.keepUnrecordedFields(r), s.keepLiveFields(r))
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

func (s syncing) isWritten(r resource) bool {
	return r.outOfSync || !r.Managed() || isManagedNamespace(r.Desired) || !s.app.has("ApplyOutOfSyncOnly=true")
}

const respectIgnoreDifferences = "RespectIgnoreDifferences=true"

// keepUnrecordedFields is for a client-side apply of an object that was last written in another way, where no cluster is asked. With no
// record of what was applied, it takes nothing away.
func (s syncing) keepUnrecordedFields(r resource) (lost deploy.UnsyncedBecause) {
	if s.observed != nil || !r.Managed() || r.live == nil || r.SameText() {
		return 0
	}
	hasRecord := !s.earlier.replaces(r.live, nil) && !s.earlier.appliesOnServer(r.live)
	if hasRecord || s.app.replaces(r.Desired, r.live) || s.app.appliesOnServer(r.Desired) {
		return 0
	}
	patched := r.Desired.With(withoutRemovals(r.live, r.Desired), "")
	if reflect.DeepEqual(served(patched), served(r.Desired)) {
		return 0
	}
	r.Desired = r.Desired.With(patched.Fields(), manifest.Format(patched.Fields()))
	return deploy.RemovalIsLost
}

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
