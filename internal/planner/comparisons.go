package planner

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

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

func normalized(object *manifest.Object) *manifest.Object {
	if object == nil {
		return nil
	}
	return object.With(object.Fields(), manifest.Format(merge.Placed(object)))
}

// compareManifests compares j.stored with j.desired, with no cluster to ask.
func (j *job) compareManifests(from, to plan.Chart) Result {
	if all := slices.Concat(j.stored, j.desired); !j.Diff.TextOnly {
		j.scopeByDefinitions(crd.Among(slices.Concat(j.crds, all), crd.Templates, ""), all)
	}
	j.facts.Steps, j.IncludeCRDs = pairSteps(j.stored, j.desired, plan.Compare), false
	markKept(j.facts.Steps)
	return j.checked(&from, &to, j.storedSides(nil))
}
