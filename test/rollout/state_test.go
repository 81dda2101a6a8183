package rollout

import (
	"context"
	"slices"

	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	discovery "k8s.io/api/discovery/v1"
	policy "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// state is what a namespace holds.
type state struct {
	deployments  apps.DeploymentList
	statefulSets apps.StatefulSetList
	daemonSets   apps.DaemonSetList
	replicaSets  apps.ReplicaSetList
	budgets      policy.PodDisruptionBudgetList
	services     core.ServiceList
	slices       discovery.EndpointSliceList
	claims       core.PersistentVolumeClaimList
	pods         core.PodList
}

func watchedKinds() []client.Object {
	return []client.Object{
		&apps.Deployment{}, &apps.StatefulSet{}, &apps.DaemonSet{}, &apps.ReplicaSet{}, &policy.PodDisruptionBudget{},
		&core.Service{}, &discovery.EndpointSlice{}, &core.PersistentVolumeClaim{}, &core.Pod{},
	}
}

// readState reads owners before what they own. A controller writes its status after it has acted, so the state then holds
// all that was done before each status in it.
func readState(ctx context.Context, from client.Reader, namespace string) (*state, error) {
	s := &state{}
	for _, list := range []client.ObjectList{&s.deployments, &s.statefulSets, &s.daemonSets, &s.replicaSets, &s.budgets, &s.services, &s.slices, &s.claims, &s.pods} {
		if err := from.List(ctx, list, client.InNamespace(namespace)); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// rollout is a workload as far as it has come.
type rollout struct {
	// name is KIND/NAME.
	name string
	pods []core.Pod
	// wanted is the number of its spec, which a DaemonSet does not have.
	wanted *int32
	// caughtUp says that its controller has seen its spec and its pods as they are.
	caughtUp, finished bool
	// held says that its strategy leaves old pods running.
	held bool
}

func (s *state) rollouts() (all []rollout) {
	for _, d := range s.deployments.Items {
		all = append(all, s.ofDeployment(&d))
	}
	for _, set := range s.statefulSets.Items {
		all = append(all, s.ofStatefulSet(&set))
	}
	for _, set := range s.daemonSets.Items {
		all = append(all, s.ofDaemonSet(&set))
	}
	return all
}

func (s *state) ofDeployment(d *apps.Deployment) rollout {
	r := rollout{name: "Deployment/" + d.Name, wanted: d.Spec.Replicas, caughtUp: d.Status.ObservedGeneration == d.Generation}
	for _, set := range s.replicaSets.Items {
		if metav1.IsControlledBy(&set, d) {
			pods := s.podsOf(&set)
			active := count(pods, isActive)
			r.caughtUp = r.caughtUp && set.Status.ObservedGeneration == set.Generation && active == *set.Spec.Replicas &&
				set.Status.Replicas == active && set.Status.AvailableReplicas == count(pods, isServing)
			r.pods = append(r.pods, pods...)
		}
	}
	r.caughtUp = r.caughtUp && d.Status.Replicas == count(r.pods, isActive) && d.Status.AvailableReplicas == count(r.pods, isServing)
	r.finished = allServe(r.pods, *r.wanted) && d.Status.UpdatedReplicas == *r.wanted
	return r
}

func (s *state) ofStatefulSet(set *apps.StatefulSet) rollout {
	r := rollout{name: "StatefulSet/" + set.Name, wanted: set.Spec.Replicas, pods: s.podsOf(set)}
	r.caughtUp = set.Status.ObservedGeneration == set.Generation && set.Status.ReadyReplicas == count(r.pods, hasStarted)
	toReplace := *r.wanted
	if strategy := set.Spec.UpdateStrategy; strategy.Type == apps.OnDeleteStatefulSetStrategyType {
		toReplace = 0
	} else if strategy.RollingUpdate != nil {
		toReplace -= *strategy.RollingUpdate.Partition
	}
	updated := count(r.pods, func(pod core.Pod) bool { return pod.Labels[apps.StatefulSetRevisionLabel] == set.Status.UpdateRevision })
	r.finished, r.held = allServe(r.pods, *r.wanted) && updated >= toReplace, updated < *r.wanted
	return r
}

func (s *state) ofDaemonSet(set *apps.DaemonSet) rollout {
	r, status, rolling := rollout{name: "DaemonSet/" + set.Name, pods: s.podsOf(set)}, set.Status, set.Spec.UpdateStrategy.RollingUpdate
	// Its status counts one pod a node, so the numbers agree only while no node has two.
	oneANode := count(r.pods, isActive) == int32(len(r.pods)) && (rolling == nil || rolling.MaxSurge.IntValue() == 0)
	r.caughtUp = status.ObservedGeneration == set.Generation && (!oneANode || status.NumberReady == count(r.pods, isServing))
	onDelete := set.Spec.UpdateStrategy.Type == apps.OnDeleteDaemonSetStrategyType
	r.finished = allServe(r.pods, status.DesiredNumberScheduled) && (onDelete || status.UpdatedNumberScheduled == status.DesiredNumberScheduled)
	return r
}

func (s *state) podsOf(owner metav1.Object) []core.Pod {
	return s.podsWhere(func(pod core.Pod) bool { return metav1.IsControlledBy(&pod, owner) })
}

func (s *state) podsWhere(holds func(core.Pod) bool) []core.Pod {
	return slices.DeleteFunc(slices.Clone(s.pods.Items), func(pod core.Pod) bool { return !holds(pod) })
}

func (s *state) selected(selector map[string]string) []core.Pod {
	return s.podsWhere(func(pod core.Pod) bool { return labels.SelectorFromSet(selector).Matches(labels.Set(pod.Labels)) })
}

func (s *state) slicesOf(service *core.Service) []discovery.EndpointSlice {
	return slices.DeleteFunc(slices.Clone(s.slices.Items), func(slice discovery.EndpointSlice) bool { return !metav1.IsControlledBy(&slice, service) })
}

// busy names a controller that has something left to do. It is empty if only a node can move things on.
func (s *state) busy() string {
	owned := int32(0)
	for _, r := range s.rollouts() {
		waitsForNode := count(r.pods, isServing) < int32(len(r.pods))
		if !r.caughtUp || !r.finished && !waitsForNode {
			return "the controller of " + r.name
		}
		owned += count(r.pods, isActive)
	}
	switch {
	case owned < count(s.pods.Items, isActive):
		return "the garbage collector"
	case slices.ContainsFunc(s.claims.Items, func(claim core.PersistentVolumeClaim) bool { return claim.Status.Phase != core.ClaimBound }):
		return "the binder of claims"
	case slices.ContainsFunc(s.pods.Items, func(pod core.Pod) bool { return pod.Spec.NodeName == "" && whyUnschedulable(pod) == "" }):
		return "the scheduler"
	}
	for _, service := range s.services.Items {
		if !s.slicesCaughtUp(&service) {
			return "the controller of the EndpointSlices of " + service.Name
		}
	}
	for _, budget := range s.budgets.Items {
		if !s.budgetCaughtUp(budget) {
			return "the controller of the budget " + budget.Name
		}
	}
	return ""
}

func (s *state) budgetCaughtUp(budget policy.PodDisruptionBudget) bool {
	pods, status := s.selected(budget.Spec.Selector.MatchLabels), budget.Status
	// Its controller gives up on a pod whose owner is gone, and on a DaemonSet's if it needs the number of replicas.
	if count(pods, isActive) < int32(len(pods)) {
		return true
	}
	needsReplicas := budget.Spec.MinAvailable == nil || budget.Spec.MinAvailable.Type == intstr.String
	if needsReplicas && count(pods, func(pod core.Pod) bool { return metav1.GetControllerOf(&pod).Kind == daemonSet }) > 0 {
		return len(status.Conditions) > 0 && status.Conditions[0].Reason == policy.SyncFailedReason
	}
	return status.ObservedGeneration == budget.Generation && status.CurrentHealthy == count(pods, isServing)
}

// A Service has no observedGeneration, but its labels are copied to its slices. So a new value of this one shows when its
// spec has been seen.
const seenLabel = "seen"

func (s *state) slicesCaughtUp(service *core.Service) bool {
	own := s.slicesOf(service)
	var listed, serving []string
	for _, slice := range own {
		if slice.Labels[seenLabel] != service.Labels[seenLabel] {
			return false
		}
		listed = append(listed, readyIn(slice)...)
	}
	for _, pod := range s.selected(service.Spec.Selector) {
		if isServing(pod) {
			serving = append(serving, string(pod.UID))
		}
	}
	return len(own) > 0 && slices.Equal(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(serving)))
}

// readyIn returns the UIDs of the pods that get traffic.
func readyIn(slice discovery.EndpointSlice) (pods []string) {
	for _, endpoint := range slice.Endpoints {
		if *endpoint.Conditions.Ready {
			pods = append(pods, string(endpoint.TargetRef.UID))
		}
	}
	return pods
}

func isActive(pod core.Pod) bool   { return pod.DeletionTimestamp == nil }
func hasStarted(pod core.Pod) bool { return pod.Status.Phase == core.PodRunning }
func isServing(pod core.Pod) bool  { return isActive(pod) && hasStarted(pod) }

func allServe(pods []core.Pod, wanted int32) bool {
	return int32(len(pods)) == wanted && count(pods, isServing) == wanted
}

func whyUnschedulable(pod core.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == core.PodScheduled && condition.Reason == core.PodReasonUnschedulable {
			return condition.Message
		}
	}
	return ""
}

func count(pods []core.Pod, holds func(core.Pod) bool) (n int32) {
	for _, pod := range pods {
		if holds(pod) {
			n++
		}
	}
	return n
}
