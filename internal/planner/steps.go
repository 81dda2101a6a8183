package planner

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// pairSteps makes a step of each object, in Helm's order: the hooks that run first, the manifest, the
// hooks that run last, and then what leaves the release.
func pairSteps(stored, desired []*manifest.Object, operation plan.Operation) []*check.Step {
	waiting := map[manifest.ID][]*manifest.Object{}
	for _, object := range stored {
		waiting[object.ID()] = append(waiting[object.ID()], object)
	}
	seen := map[manifest.ID]bool{}
	var steps []*check.Step
	add := func(object, desired *manifest.Object) {
		id := object.ID()
		step := &check.Step{Desired: desired, Repeat: seen[id] && id.Name != ""}
		if queue := waiting[id]; len(queue) > 0 {
			step.Stored, waiting[id] = queue[0], queue[1:]
		}
		if object.Hook != nil && (desired != nil || operation == plan.Uninstall) {
			step.Events = slices.DeleteFunc(events(operation), func(event string) bool { return !slices.Contains(object.Hook.Events, event) })
		}
		steps, seen[id] = append(steps, step), true
	}
	for _, object := range desired {
		add(object, object)
	}
	for _, object := range stored {
		if queue := waiting[object.ID()]; len(queue) > 0 && queue[0] == object {
			add(object, nil)
		}
	}
	slices.SortStableFunc(steps, func(a, b *check.Step) int {
		if order := phase(a) - phase(b); order != 0 || len(a.Events) == 0 {
			return order
		}
		return byWeight(a, b)
	})
	return steps
}

const (
	phaseBefore = iota
	phaseManifest
	phaseAfter
	phaseNever
)

func phase(step *check.Step) int {
	switch {
	case len(step.Events) > 0 && strings.HasPrefix(step.Events[0], "pre-"):
		return phaseBefore
	case len(step.Events) > 0:
		return phaseAfter
	case step.Managed():
		return phaseManifest
	}
	return phaseNever
}
