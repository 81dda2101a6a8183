package planner

import (
	"cmp"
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

func events(operation plan.Operation) []string {
	switch operation {
	case plan.Install, plan.Upgrade:
		return []string{"pre-" + string(operation), "post-" + string(operation)}
	case plan.Uninstall:
		return []string{"pre-delete", "post-delete"}
	default:
		return nil
	}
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

func byWeight(a, b *check.Step) int {
	return cmp.Or(cmp.Compare(a.Object().Hook.Weight, b.Object().Hook.Weight), cmp.Compare(a.Object().Name, b.Object().Name))
}

func hookRuns(steps []*check.Step, operation plan.Operation) []plan.Hook {
	var runs []plan.Hook
	for _, event := range events(operation) {
		running := slices.DeleteFunc(slices.Clone(steps), func(step *check.Step) bool { return !slices.Contains(step.Events, event) })
		slices.SortStableFunc(running, byWeight)
		for _, step := range running {
			runs = append(runs, plan.Hook{Event: event, Kind: step.Object().Kind, Name: step.Object().Name})
		}
	}
	return runs
}
