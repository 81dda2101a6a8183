package planner

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// sides are the two sets of objects that a command compares, and what only the command knows of them.
type sides struct {
	before, after []*manifest.Object
	// live says that the objects came from the cluster, and are in normal form.
	live      bool
	actions   map[manifest.ID]plan.Action
	owners    map[manifest.ID]*plan.Owner
	transient map[manifest.ID]bool
}

func newSides(live bool) sides {
	return sides{live: live, actions: map[manifest.ID]plan.Action{}, owners: map[manifest.ID]*plan.Owner{}, transient: map[manifest.ID]bool{}}
}

func (s *sides) add(before, after *manifest.Object) {
	if before != nil {
		s.before = append(s.before, before)
	}
	if after != nil {
		s.after = append(s.after, after)
	}
}

// addLive adds an object as the cluster has it and will have it. Either side may be nil.
func (s *sides) addLive(object *manifest.Object, before, after map[string]any) {
	before, after = merge.Tidy(before), merge.Tidy(after)
	if reflect.DeepEqual(before, after) && s.actions[object.ID()] == "" {
		return
	}
	// As in helm-diff, the text leaves out annotations that every object has, unless they change.
	quiet := slices.DeleteFunc([]string{merge.NameAnnotation, merge.NamespaceAnnotation, "deployment.kubernetes.io/revision"}, func(key string) bool {
		return before != nil && after != nil && merge.Annotation(before, key) != merge.Annotation(after, key)
	})
	side := func(fields, shown map[string]any) *manifest.Object {
		if fields == nil {
			return nil
		}
		live := object.With(fields, manifest.Format(merge.WithoutAnnotations(shown, quiet...)))
		live.APIVersion = fieldpath.Get[string](fields, "apiVersion")
		return live
	}
	if before == nil {
		// A new object reads better as the chart wrote it than with all its defaults.
		s.add(nil, side(after, merge.Placed(object)))
	} else {
		s.add(side(before, before), side(after, after))
	}
}

// trim drops the line end that normal form has, as helm-diff prints it only under --normalize-manifests.
func (s *sides) trim() {
	for _, side := range [][]*manifest.Object{s.before, s.after} {
		for i, object := range side {
			trimmed := *object
			trimmed.Text, side[i] = strings.TrimSuffix(object.Text, "\n"), &trimmed
		}
	}
}

func (s *sides) annotate(changes []plan.Change) {
	passing := map[plan.Object]bool{}
	for i := range changes {
		change := &changes[i]
		change.Owner, change.Transient = s.owners[idOf(*change)], s.transient[idOf(*change)]
		passing[change.Object] = passing[change.Object] || change.Transient
	}
	// A hook that does not stay takes no object's place.
	for i, change := range changes {
		if change.RenamedTo != nil && passing[*change.RenamedTo] {
			changes[i].RenamedTo = nil
		}
	}
}

func idOf(change plan.Change) manifest.ID {
	group := schema.FromAPIVersionAndKind(change.APIVersion, "").Group
	return manifest.ID{Group: group, Kind: change.Kind, Namespace: change.Namespace, Name: change.Name, Hook: change.Hook}
}

// markActions notes adoptions and orphans.
func (j *job) markActions(s *sides) {
	for _, step := range j.facts.Steps {
		id := step.Object().ID()
		if step.Leaves() && step.Stays != "" {
			s.actions[id] = plan.Orphan
		}
		if j.facts.Adopts(step) && (step.Stored == nil || !j.facts.Release.Owns(step.Live)) {
			s.actions[id] = plan.Adopt
		}
		if s.live && step.Outcome != nil && step.Live != nil && step.New() {
			if before, after := merge.ReleaseOf(step.Live), merge.ReleaseOf(step.Outcome.After); before != after && s.actions[id] == plan.Adopt {
				s.owners[id] = &plan.Owner{Before: before.String(), After: after.String()}
			}
		}
	}
}

// storedSides compares the deployed revision's manifest and hooks with the new ones.
func (j *job) storedSides(storedCRDs []*manifest.Object) sides {
	s := newSides(false)
	j.markActions(&s)
	// After a failed first install nothing is deployed, so all is new but what that install left behind.
	nothingDeployed := j.facts.Operation == plan.Upgrade && j.facts.History.Deployed == nil
	for _, step := range j.facts.Steps {
		switch {
		case step.InCRDs:
		case nothingDeployed && (step.Desired != nil || step.Live == nil):
			s.add(nil, step.Desired)
		default:
			s.add(step.Stored, step.Desired)
		}
	}
	j.includeCRDs(&s, storedCRDs)
	return s
}

// liveSides compares the cluster with what it will be.
func (j *job) liveSides(storedCRDs []*manifest.Object) sides {
	s := newSides(true)
	j.markActions(&s)
	last := map[manifest.ID]*check.Step{}
	for _, step := range j.facts.Steps {
		if step.Outcome != nil || step.Leaves() {
			last[step.Object().ID()] = step
		}
	}
	for _, step := range j.facts.Steps {
		object := step.Object()
		asManifest := object.ID()
		asManifest.Hook = false
		switch replaced := last[asManifest]; {
		case object.Hook.IsTest():
			s.add(normalized(step.Stored), normalized(step.Desired))
		case step.Leaves() && step.Managed():
			s.addLive(object, step.Live, nil)
		case step.Outcome == nil || last[object.ID()] != step && object.Name != "":
		case deletesHook(object, "hook-succeeded") && step.Live != nil && replaced == nil:
			// What an earlier run, or someone else, left under the hook's name goes with it.
			s.addLive(object, step.Live, nil)
		case transient(object) || phase(step) == phaseBefore && replaced != nil && replaced.Deleted():
			// The cluster keeps no trace of it, yet a changed one must still count, or it would never run.
			s.add(normalized(step.Stored), normalized(step.Desired))
			s.transient[object.ID()] = true
		default:
			s.addLive(object, step.Outcome.Live, step.Outcome.After)
		}
	}
	if j.facts.Operation == plan.Upgrade {
		j.includeCRDs(&s, storedCRDs)
	}
	return s
}

func transient(object *manifest.Object) bool {
	return deletesHook(object, "hook-succeeded") ||
		object.Hook != nil && object.Kind == "Job" && fieldpath.Get[any](object.Fields(), "spec", "ttlSecondsAfterFinished") != nil
}

func normalized(object *manifest.Object) *manifest.Object {
	if object == nil {
		return nil
	}
	return object.With(object.Fields(), manifest.Format(merge.Placed(object)))
}

// includeCRDs adds crds/ if the user asks: against the stored chart's, or, as Helm does not store a
// subchart's, against the cluster.
func (j *job) includeCRDs(s *sides, stored []*manifest.Object) {
	if !j.IncludeCRDs {
		return
	}
	for _, step := range j.facts.Steps {
		if !step.InCRDs {
			continue
		}
		i := slices.IndexFunc(stored, func(object *manifest.Object) bool { return object.ID() == step.Desired.ID() })
		switch {
		case i >= 0:
			s.add(stored[i], step.Desired)
		case step.Live == nil || j.facts.Operation == plan.Install:
			s.add(nil, step.Desired)
		case step.Outdated:
			s.addLive(step.Desired, step.Live, merge.Canonical(step.Desired.Fields()))
		}
	}
}
