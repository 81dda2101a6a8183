package simulate

import (
	"cmp"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// The delete policies of a hook that bear on an operation which succeeds.
const (
	beforeCreation = "before-hook-creation"
	onSuccess      = "hook-succeeded"
)

// deletesHook reports whether a hook has the delete policy. Helm never deletes a CRD that is a hook.
func deletesHook(object *manifest.Object, policy string) bool {
	return object.Hook != nil && !crd.Is(object) && slices.Contains(object.Hook.DeletePolicies, policy)
}

// DeletedOnSuccess reports whether Helm deletes the hook once it has run.
func (s Step) DeletedOnSuccess() bool { return deletesHook(s.Object(), onSuccess) }

// Transient reports whether the hook is deleted once it has run, by Helm or by the cluster.
func (s Step) Transient() bool {
	object := s.Object()
	if object.Hook != nil && object.Kind == "Job" && fieldpath.Get[any](object.Fields(), "spec", "ttlSecondsAfterFinished") != nil {
		return true
	}
	return s.DeletedOnSuccess()
}

func byWeight(a, b Step) int {
	return cmp.Or(cmp.Compare(a.Desired.Hook.Weight, b.Desired.Hook.Weight), cmp.Compare(a.Desired.Name, b.Desired.Name))
}

// running returns the hooks of one event, in Helm's order.
func running(steps []Step, event string) []*Step {
	var hooks []*Step
	for i := range steps {
		if slices.Contains(steps[i].Events, event) {
			hooks = append(hooks, &steps[i])
		}
	}
	slices.SortStableFunc(hooks, func(a, b *Step) int { return byWeight(*a, *b) })
	return hooks
}

// Hooks lists each run of a hook, in order.
func (p Prediction) Hooks() []plan.Hook {
	var runs []plan.Hook
	for _, event := range p.Operation.Events {
		for _, hook := range running(p.Steps, event) {
			runs = append(runs, plan.Hook{Event: event, Kind: hook.Desired.Kind, Name: hook.Desired.Name})
		}
	}
	return runs
}
