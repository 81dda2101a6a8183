package serving

import (
	"slices"

	policy "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// DrainBlocked is the fact that a budget allowed an eviction, or had no pods, and will allow none.
type DrainBlocked struct {
	Pods int32
	// Unscaled says that some have no workload with replicas, and so the budget works only with a minAvailable that is a number.
	Unscaled bool
}

func budgetKind() Kind { return Kind{Group: policy.GroupName, Kind: "PodDisruptionBudget"} }

func (m *model) blockedDrains() (harms []Harm) {
	reaches := widest{}
	for _, budget := range m.own[budgetKind()] {
		reaches.need(budget.object().Namespace, InBatch)
	}
	for _, w := range m.workloads {
		switch {
		case !w.changes() || !w.before.last() && !w.after.last():
		case w.before != nil && w.after != nil && w.after.Count < w.before.Count:
			reaches.need(w.object().Namespace, Everywhere)
		case w.relabels(true):
			reaches.need(w.object().Namespace, InCluster)
		}
	}
	for _, namespace := range reaches.namespaces() {
		for _, budget := range m.list(budgetKind(), namespace, reaches[namespace]).members {
			if m.newlyBlocks(budget, InBatch).Pods == 0 {
				continue
			}
			if blocked := m.newlyBlocks(budget, Everywhere); blocked.Pods > 0 {
				harms = append(harms, Harm{budget.After, blocked})
			}
		}
	}
	return harms
}

// newlyBlocks has no pods unless it is this release that makes a budget keep all of its own from eviction.
func (m *model) newlyBlocks(budget member, reach Reach) DrainBlocked {
	c := m.crowd(budget.object().Namespace, reach)
	was, before := blocks(budget.Before, c, oldPods)
	is, after := blocks(budget.After, c, newPods)
	byThisRelease := budget.changesHere() || slices.ContainsFunc(slices.Concat(before, after), func(w *workload) bool { return w.changesHere() })
	if was > 0 || !byThisRelease {
		return DrainBlocked{}
	}
	return DrainBlocked{Pods: is, Unscaled: slices.ContainsFunc(after, func(w *workload) bool { return w.is("DaemonSet") || w.is("Pod") })}
}

// blocks returns the number of a budget's pods if it allows no eviction even when all are ready, and their workloads.
func blocks(budget *manifest.Object, c *crowd, side func(*workload) *pods) (count int32, selected []*workload) {
	if budget == nil {
		return 0, nil
	}
	// An old side may have it in an API version that has no Go type any more.
	spec := decoded[policy.PodDisruptionBudgetSpec](fieldpath.Get[map[string]any](budget.Fields(), "spec"))
	selected = c.matching(spec.Selector, side)
	for _, w := range selected {
		// The controller counts the pods of a DaemonSet only for a minAvailable that is a number.
		countable := w.before != nil && w.before.observed && spec.MinAvailable != nil && spec.MinAvailable.Type == intstr.Int
		if w.is("DaemonSet") && !countable {
			return 0, selected
		}
		if side(w).Count > 0 {
			count += max(side(w).Count, side(w).floor)
		}
	}
	unavailable, noMaximum := intstr.GetScaledValueFromIntOrPercent(spec.MaxUnavailable, int(count), true)
	available, noMinimum := intstr.GetScaledValueFromIntOrPercent(spec.MinAvailable, int(count), true)
	if noMaximum == nil && unavailable == 0 || noMinimum == nil && available >= int(count) {
		return count, selected
	}
	return 0, selected
}
