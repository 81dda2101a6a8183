package planner

import (
	"cmp"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// deletesHook reports whether a hook has the delete policy. Helm never deletes a CRD that is a hook.
func deletesHook(object *manifest.Object, policy string) bool {
	return object.Hook != nil && !crd.Is(object) && slices.Contains(object.Hook.DeletePolicies, policy)
}

func transient(object *manifest.Object) bool {
	return deletesHook(object, "hook-succeeded") ||
		object.Hook != nil && object.Kind == "Job" && fieldpath.Get[any](object.Fields(), "spec", "ttlSecondsAfterFinished") != nil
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
