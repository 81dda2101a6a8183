package simulate

import (
	"context"
	"maps"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	quota "k8s.io/apiserver/pkg/quota/v1"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func runsPods(object *manifest.Object) bool { return admission.RunsPods(object.Group(), object.Kind) }

func isPod(object *manifest.Object) bool { return keyOf(object).kind == kind{name: "Pod"} }

// PodsRefused is the fact that the server accepts a workload, and will refuse its pods.
type PodsRefused struct{ Cause Cause }

// The Causes for refusing a pod, besides ViolatesPodSecurity and the Invalid of a LimitRange.
type (
	// QuotaDemands is a quota on resources that a container does not specify.
	QuotaDemands struct {
		Quota     string
		Resources []string
	}
	// NoRoomForPods is a limit that the pods pass. With Surge, they do only while an old pod waits for its successor.
	NoRoomForPods struct {
		Quota, Resource string
		Total, Hard     resource.Quantity
		Surge           bool
	}
	// NoPriorityClass is one that a pod names and that does not exist.
	NoPriorityClass struct{ Name string }
)

// rollout is what a write does to the pods of a workload.
type rollout struct{ before, after *admission.Pods }

func rolloutOf(e *effect) rollout {
	return rollout{before: admission.PodsOf(fieldsOf(e.before)), after: admission.PodsOf(fieldsOf(e.after))}
}

// makesPods reports whether at least one pod is created.
func (r rollout) makesPods() bool {
	if r.after == nil || r.after.Count == 0 {
		return false
	}
	return r.after.Replace(r.before) || r.after.Count > r.before.Count
}

// workloadPods finds the pods that a controller will not be able to create.
type workloadPods struct {
	quotas *quotas
	// rollouts holds those that were decoded.
	rollouts map[*effect]rollout
}

func (w *workloadPods) rolloutOf(e *effect) rollout {
	if _, found := w.rollouts[e]; !found {
		w.rollouts[e] = rolloutOf(e)
	}
	return w.rollouts[e]
}

func (w *workloadPods) judge(ctx context.Context, v view, t turn) []Fact {
	if isPod(t.Desired) || !t.effect.changes() || !w.rolloutOf(t.effect).makesPods() {
		return nil
	}
	cause, facts := w.refusesEach(ctx, v, t, w.rolloutOf(t.effect).after)
	if w.quotas.unlisted(ctx, v, t.Desired.Namespace) {
		facts = append(facts, Gap{Kind: PodQuotasUnlisted, Name: t.Desired.Namespace})
	}
	if cause == nil {
		cause = w.hasNoRoom(ctx, v, t)
	}
	if cause != nil {
		facts = append(facts, PodsRefused{Cause: cause})
	}
	return facts
}

// barePod is for a Pod that the deployer creates itself.
type barePod struct{ workloads *workloadPods }

func (b barePod) judge(ctx context.Context, v view, t turn) []Fact {
	if !t.unanswered || !isPod(t.Desired) || !t.effect.creates() || relabelledFor(v, t.effect) != nil {
		return nil
	}
	pods := admission.PodsOf(t.effect.after.Fields())
	if pods == nil {
		return nil
	}
	cause, facts := b.workloads.refusesEach(ctx, v, t, pods)
	if name := pods.Pod.Spec.PriorityClassName; name != "" && !strings.HasPrefix(name, "system-") {
		if class, answer := v.get(ctx, referenceKey(admission.Reference{Kind: "PriorityClass", Name: name}, "")); answer == answered && class == nil {
			cause = NoPriorityClass{Name: name}
		}
	}
	if cause == nil {
		return facts
	}
	failure := refused(cause)
	failure.Unless = mayBeMended(ctx, v, t)
	return append(facts, failure)
}

func limitRangesIn(ctx context.Context, v view, namespace string) (admission.LimitRanges, answer) {
	ranges, answer := v.list(ctx, kind{name: "LimitRange"}, namespace)
	return admission.ReadLimitRanges(ranges), answer
}

// refusesEach returns why admission refuses any one of the pods, or nil, and what could not be held against them.
func (w *workloadPods) refusesEach(ctx context.Context, v view, t turn, pods *admission.Pods) (_ Cause, gaps []Fact) {
	name := t.Desired.Namespace
	namespace, answer := v.namespaceOf(ctx, t.Desired)
	if answer == denied && !t.accepted() {
		gaps = []Fact{Gap{Kind: NamespaceUnreadable, Name: name}}
	}
	if violation := admission.PodSecurity(v.cluster.kubernetes(), namespace, pods.Fields()); violation != "" {
		return ViolatesPodSecurity{Violation: violation}, gaps
	}
	ranges, answer := limitRangesIn(ctx, v, name)
	if why := ranges.RefusePods(ranges.Defaulted(pods)); why != "" {
		return Invalid{Problems: []string{why}}, gaps
	}
	for _, l := range w.quotas.ledgers(ctx, v, name) {
		// A LimitRange that cannot be read may give them what they lack.
		filled := defaultsIn(ctx, v, name).FillInPods(pods)
		if unspecified := l.coming().Unspecified(filled.Fields()); len(unspecified) > 0 && answer == answered {
			return QuotaDemands{Quota: l.name, Resources: unspecified}, gaps
		}
	}
	return nil, gaps
}

// hasNoRoom returns the quota that the workload's pods pass, together with those of all else that has been written, or nil.
func (w *workloadPods) hasNoRoom(ctx context.Context, v view, t turn) Cause {
	own := w.rolloutOf(t.effect)
	defaults := defaultsIn(ctx, v, t.Desired.Namespace)
	for _, l := range w.quotas.ledgers(ctx, v, t.Desired.Namespace) {
		limits := l.coming()
		usage := func(pods *admission.Pods) core.ResourceList { return limits.PodUsage(defaults.FillInPods(pods)) }
		held, wanted := usage(own.before), usage(own.after)
		going, coming := held, wanted
		for _, other := range w.otherRollouts(v, t) {
			going, coming = quota.Add(going, usage(other.before)), quota.Add(coming, usage(other.after))
		}
		inTheEnd := quota.Add(quota.SubtractWithNonNegativeResult(l.used, quota.Add(going, l.givenBack)), coming)
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			asked := wanted[name]
			grows, overAlready := asked.Cmp(held[name]) > 0, limits.Exceeds(name, l.used[name])
			if limits.Exceeds(name, inTheEnd[name]) && (grows || overAlready) {
				return NoRoomForPods{Quota: l.name, Resource: string(name), Total: inTheEnd[name], Hard: limits.Hard[name]}
			}
		}
		if own.before == nil || own.before.Count == 0 || !own.after.Surges || !own.after.Replace(own.before) {
			continue
		}
		one := *own.after
		one.Count = 1
		withOneMore := quota.Add(quota.SubtractWithNonNegativeResult(quota.Max(l.used, held), quota.SubtractWithNonNegativeResult(going, coming)), usage(&one))
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			if limits.Exceeds(name, withOneMore[name]) {
				return NoRoomForPods{Quota: l.name, Resource: string(name), Total: withOneMore[name], Hard: limits.Hard[name], Surge: true}
			}
		}
	}
	return nil
}

// otherRollouts returns those of the lasting workloads in the item's namespace that have changed so far.
func (w *workloadPods) otherRollouts(v view, t turn) (rollouts []rollout) {
	for _, name := range []string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"} {
		for _, e := range v.currentIn(kind{"apps", name}, t.Desired.Namespace) {
			if e.written != t.Desired && e.changes() {
				rollouts = append(rollouts, w.rolloutOf(e))
			}
		}
	}
	return rollouts
}
