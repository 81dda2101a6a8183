package serving

import (
	"maps"
	"slices"
	"strconv"

	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Rollout is what becomes of the running pods of a workload whose template changes.
type Rollout struct {
	Workload *manifest.Object
	Gap      Gap
	// Held says that old pods are left running: by OnDelete, a partition or a pause.
	Held, Stuck bool
}

// Gap is why a workload has no ready pod for a while.
type Gap int

// The reasons.
const (
	NoGap Gap = iota
	Recreates
	// OnlyPod is that of a StatefulSet or a DaemonSet, which stops a pod before it starts the next.
	OnlyPod
	// AllUnavailable is a maxUnavailable that is as high as the number of pods.
	AllUnavailable
	// OtherNodes is a DaemonSet that leaves all its nodes.
	OtherNodes
	// Deleted is for a workload, or pods, that the deployer deletes and makes anew.
	Deleted
)

// workload is something that runs pods, on both sides, and the way from the old pods to the new.
type workload struct {
	member
	before, after *pods
	strategy
	// differs says that the new pods are not like the old ones, and replaced that at least one old pod makes way for a new one.
	differs, replaced bool
	gap               Gap
	// counted is false for a DaemonSet whose nodes are not known, and spreads true for one that comes to a new node.
	counted, spreads bool
	// stuck is set if not all new pods can start.
	stuck *Stuck
}

// strategy is a workload's, with its numbers rounded as its controller rounds them.
type strategy struct {
	recreates, paused bool
	// partition is the number of pods that no rollout replaces.
	partition          int32
	surge, unavailable int32
	// allAtOnce says that no pod needs to stay, however many there are.
	allAtOnce bool
}

// newWorkload returns nil for an object that makes no pods, or that the server cannot read.
func newWorkload(one member, scalers autoscaling) *workload {
	w := &workload{member: one, before: podsOf(one.Before)}
	if one.Before != one.After {
		w.after = podsOf(one.After)
	} else if w.before != nil {
		w.after = new(*w.before)
	}
	if (w.before == nil) != (one.Before == nil) || (w.after == nil) != (one.After == nil) {
		return nil
	}
	scalers.count(w)
	if w.before != nil && w.after != nil && one.changes() {
		if w.is("DaemonSet") {
			w.after.Count = w.before.Count
		}
		w.counted = !w.is("DaemonSet") || w.before.observed
		w.differs, w.strategy = w.after.Replace(&w.before.Pods), strategyOf(w.after)
		w.replaced, w.gap = w.course()
	}
	return w
}

func (w *workload) is(kind string) bool { return w.object().Kind == kind }

func strategyOf(p *pods) (s strategy) {
	scaled := func(value *intstr.IntOrString, roundUp bool) int32 {
		number, _ := intstr.GetScaledValueFromIntOrPercent(value, int(p.Count), roundUp) // Validation tells of one that is no number.
		return int32(number)
	}
	switch o := admission.Typed(p.object.Fields()).(type) {
	case *apps.Deployment:
		s.paused, s.recreates = o.Spec.Paused, o.Spec.Strategy.Type == apps.RecreateDeploymentStrategyType
		if rolling := o.Spec.Strategy.RollingUpdate; rolling != nil && !s.recreates {
			s.surge, s.unavailable = scaled(rolling.MaxSurge, true), scaled(rolling.MaxUnavailable, false)
		}
	case *apps.StatefulSet:
		if o.Spec.UpdateStrategy.Type == apps.OnDeleteStatefulSetStrategyType {
			s.partition = p.Count
		} else if rolling := o.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
			s.partition, s.unavailable = *rolling.Partition, scaled(rolling.MaxUnavailable, false)
		}
	case *apps.DaemonSet:
		if rolling := o.Spec.UpdateStrategy.RollingUpdate; o.Spec.UpdateStrategy.Type == apps.OnDeleteDaemonSetStrategyType {
			s.partition = p.Count
		} else if rolling != nil {
			s.surge, s.unavailable = scaled(rolling.MaxSurge, true), scaled(rolling.MaxUnavailable, true)
			s.allAtOnce = rolling.MaxUnavailable != nil && rolling.MaxUnavailable.StrVal == "100%"
		}
	default:
		// No other controller replaces a pod for a new template.
		s.partition = p.Count
	}
	if s.surge == 0 && !s.recreates {
		s.unavailable = max(1, s.unavailable)
	}
	return s
}

// course says whether old pods are replaced, and why none is ready meanwhile.
func (w *workload) course() (replaced bool, _ Gap) {
	// Without a cluster, a DaemonSet is taken to have more pods than it stops at a time.
	count, counted := w.after.Count, w.counted
	switch {
	case w.MadeAnew || w.PodsDeleted:
		return true, Deleted
	case !w.differs || w.paused || w.partition >= min(count, w.before.Count):
		return false, NoGap
	case w.recreates:
		return true, Recreates
	case w.partition > 0 || !w.allAtOnce && (w.unavailable < count || !counted):
		return true, NoGap
	case count == 1 && counted && !w.is("Deployment"):
		return true, OnlyPod
	}
	return true, AllUnavailable
}

// ran reports whether it had a ready pod.
func (w *workload) ran() bool { return w.before.last() && w.before.ready > 0 }

// bridges reports whether an old pod stays ready until a new one is, or for good.
func (w *workload) bridges() bool {
	return w.ran() && w.after != nil && w.after.Count > 0 && w.gap == NoGap
}

// keepsOldPods reports whether an old pod still runs in the end.
func (w *workload) keepsOldPods() bool {
	return w.bridges() && (!w.replaced || w.partition > 0 || w.stuck != nil)
}

// makesPods reports whether a pod is made of the new template.
func (w *workload) makesPods() bool {
	if !w.after.last() || w.after.Count == 0 {
		return false
	}
	grows := w.before == nil || w.spreads || w.after.Count > w.before.Count
	isHeld := w.paused && w.differs
	return w.replaced || grows && !isHeld
}

// runsNewPods reports whether a pod like the new template is ready in the end.
func (w *workload) runsNewPods() bool {
	if w.makesPods() {
		return w.stuck == nil || w.stuck.Started > 0
	}
	return w.after.last() && w.after.Count > 0 && !w.differs
}

// relabels reports whether selectors or named ports may find other pods of it than before. With lasting, labels that only tell
// a version do not count.
func (w *workload) relabels(lasting bool) bool {
	if w.before == nil || w.after == nil {
		return true
	}
	sameLabels := maps.Equal(w.before.labels(), w.after.labels()) || lasting && sameButForVersions(w.before.labels(), w.after.labels())
	losesName := slices.ContainsFunc(w.before.ports(), func(old core.ContainerPort) bool {
		return old.Name != "" && !w.after.declare(core.ServicePort{Protocol: old.Protocol, TargetPort: intstr.FromString(old.Name)})
	})
	return !sameLabels || losesName
}

// pod returns one of a StatefulSet as a workload of its own, with the labels that the controller gives it.
func (w *workload) pod(ordinal int32) *workload {
	side := func(all *pods) *pods {
		if all == nil {
			return nil
		}
		one, index := *all, strconv.Itoa(int(ordinal))
		one.Pod.Labels = map[string]string{apps.StatefulSetPodNameLabel: all.object.Name + "-" + index, apps.PodIndexLabel: index}
		maps.Copy(one.Pod.Labels, all.Pod.Labels)
		if one.Count = 1; ordinal < all.firstOrdinal || ordinal >= all.firstOrdinal+all.Count {
			one.Count, one.ready = 0, 0
		}
		return &one
	}
	one := *w
	one.before, one.after = side(w.before), side(w.after)
	if w.before != nil && w.after != nil {
		one.partition = min(1, max(0, w.partition-(ordinal-w.after.firstOrdinal)))
		one.replaced, one.gap = one.course()
	}
	return &one
}

func (m *model) rollouts() (rollouts []Rollout) {
	for _, w := range m.workloads {
		rolls := w.is("Deployment") || w.is("StatefulSet") || w.is("DaemonSet")
		if rolls && (w.differs || w.replaced) && w.before.Count > 0 && w.after.Count > 0 {
			held := w.gap != Deleted && (w.paused || w.partition > 0)
			rollouts = append(rollouts, Rollout{Workload: w.After, Gap: w.gap, Held: held, Stuck: w.stuck != nil})
		}
	}
	return rollouts
}
