package simulate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	quota "k8s.io/apiserver/pkg/quota/v1"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func runsPods(object *manifest.Object) bool { return admission.RunsPods(object.Group(), object.Kind) }

func isPod(object *manifest.Object) bool { return keyOf(object).kind == kind{name: "Pod"} }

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

// checkPods looks at the pods that these steps, which have been written, leave to controllers. No dry-run meets those.
func (w *walk) checkPods(ctx context.Context, steps ...*Step) {
	steps = slices.DeleteFunc(steps, func(step *Step) bool { return !runsPods(step.Desired) || step.Failure.Certain() })
	if len(steps) == 0 {
		return
	}
	mayLose := w.mayLoseReferences(steps[0])
	for _, step := range steps {
		write := w.picture.own.last[keyOf(step.Desired)]
		inspected := w.looksAround() && write.changes()
		if write == nil || write.deletes() || !inspected && !mayLose {
			continue
		}
		r := rolloutOf(write)
		if r.after == nil {
			continue
		}
		step.Lacking = w.lacking(ctx, step, r.after, w.picture.reader != nil && r.makesPods())
		if inspected && r.makesPods() && !isPod(step.Desired) {
			step.PodsRefused = cmp.Or(w.refusesEach(ctx, step, r.after), w.hasNoRoom(ctx, step, r))
		}
	}
}

// podRefused is for a Pod that Helm creates itself.
func (w *walk) podRefused(ctx context.Context, step *Step, write *effect) *Failure {
	if !isPod(step.Desired) || !write.creates() || w.relabelledFor(write) != nil {
		return nil
	}
	pods := admission.PodsOf(write.after.Fields())
	if pods == nil {
		return nil
	}
	why := w.refusesEach(ctx, step, pods)
	if name := pods.Pod.Spec.PriorityClassName; name != "" && !strings.HasPrefix(name, "system-") {
		if class, known := w.picture.get(ctx, referenceKey(admission.Reference{Kind: "PriorityClass", Name: name}, "")); known && class == nil {
			why = "no PriorityClass with name " + name + " was found"
		}
	}
	if why == "" {
		return nil
	}
	failure := refused(why)
	failure.Unless = w.mutatorThatMayMend(ctx, step, write)
	return failure
}

func (w *walk) limitRanges(ctx context.Context, namespace string) admission.LimitRanges {
	ranges, _ := w.picture.list(ctx, kind{name: "LimitRange"}, namespace)
	return admission.ReadLimitRanges(ranges)
}

// refusesEach says why admission refuses any one of the pods.
func (w *walk) refusesEach(ctx context.Context, step *Step, pods *admission.Pods) string {
	name := step.Desired.Namespace
	namespace := w.namespaceOf(ctx, step.Desired)
	if namespace == nil && w.picture.reader != nil && !w.accepted(*step) {
		w.gap(step, "These credentials may not read the namespace "+name+", so its Pod Security level was not held against")
	}
	if violation := admission.PodSecurity(namespace, pods.Fields()); violation != "" {
		return "it " + violation
	}
	ranges := w.limitRanges(ctx, name)
	pods = ranges.Defaulted(pods)
	if why := ranges.RefusePods(pods); why != "" {
		return why
	}
	// A LimitRange that cannot be read may give them what they lack.
	_, rangesKnown := w.picture.list(ctx, kind{name: "LimitRange"}, name)
	for _, l := range w.ledgers(ctx, name) {
		if unspecified := l.coming().Unspecified(pods.Fields()); len(unspecified) > 0 && rangesKnown {
			return fmt.Sprintf("the quota %s demands that each container specify %s", l.name, strings.Join(unspecified, ", "))
		}
	}
	return ""
}

// hasNoRoom says which quota the workload's pods pass, together with those of all else that has been written.
func (w *walk) hasNoRoom(ctx context.Context, step *Step, own rollout) string {
	namespace := step.Desired.Namespace
	ranges := w.limitRanges(ctx, namespace)
	if _, unread := w.quotasUnread[namespace]; unread {
		w.gap(step, "These credentials may not list the quotas of "+namespace+", so those were not held against the pods of")
	}
	for _, l := range w.ledgers(ctx, namespace) {
		limits := l.coming()
		usage := func(pods *admission.Pods) core.ResourceList { return limits.PodUsage(ranges.Defaulted(pods)) }
		held, wanted := usage(own.before), usage(own.after)
		going, coming := held, wanted
		for _, other := range w.otherRollouts(step) {
			going, coming = quota.Add(going, usage(other.before)), quota.Add(coming, usage(other.after))
		}
		inTheEnd := quota.Add(quota.SubtractWithNonNegativeResult(l.used, quota.Add(going, l.givenBack)), coming)
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			asked, total, hard := wanted[name], inTheEnd[name], limits.Hard[name]
			grows := asked.Cmp(held[name]) > 0
			overAlready := limits.Exceeds(name, l.used[name])
			if limits.Exceeds(name, total) && (grows || overAlready) {
				return fmt.Sprintf("they bring %s to %s, and the quota %s allows %s", name, &total, l.name, &hard)
			}
		}
		if own.before == nil || own.before.Count == 0 || !own.after.Surges || !own.after.Replace(own.before) {
			continue
		}
		one := *own.after
		one.Count = 1
		withOneMore := quota.Add(quota.SubtractWithNonNegativeResult(quota.Max(l.used, held), quota.SubtractWithNonNegativeResult(going, coming)), usage(&one))
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			if total, hard := withOneMore[name], limits.Hard[name]; limits.Exceeds(name, total) {
				return fmt.Sprintf("the rollout starts a new pod before it stops an old one, which brings %s to %s, and the quota %s allows %s", name, &total, l.name, &hard)
			}
		}
	}
	return ""
}

// otherRollouts returns those of the lasting workloads in the step's namespace that have changed so far.
func (w *walk) otherRollouts(step *Step) (rollouts []rollout) {
	for _, name := range []string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"} {
		for _, e := range w.picture.currentIn(kind{"apps", name}, step.Desired.Namespace) {
			if e.written != step.Desired && e.changes() {
				if _, found := w.rollouts[e]; !found {
					w.rollouts[e] = rolloutOf(e)
				}
				rollouts = append(rollouts, w.rollouts[e])
			}
		}
	}
	return rollouts
}
