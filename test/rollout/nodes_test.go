package rollout

import (
	"fmt"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// patience only ends a trial that hangs, as an error of the test. It decides no verdict.
const patience = 5 * time.Minute

// poolLabel keeps the pods of a trial on its own nodes.
const poolLabel = "pool"

func (tr *trial) addNodes(nodes []node) {
	room := core.ResourceList{"cpu": resource.MustParse("4"), "memory": resource.MustParse("16Gi"), "pods": resource.MustParse("110")}
	for i, n := range nodes {
		name := fmt.Sprint(tr.namespace, "-", i)
		object := &core.Node{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{poolLabel: tr.namespace, core.LabelHostname: name, "disk": n.Disk}},
			Status:     core.NodeStatus{Capacity: room, Allocatable: room, Conditions: []core.NodeCondition{{Type: core.NodeReady, Status: core.ConditionTrue}}},
		}
		if n.Tainted {
			object.Spec.Taints = []core.Taint{{Key: "reserved", Effect: core.TaintEffectNoSchedule}}
		}
		require.NoError(tr.t, tr.api.Create(tr.t.Context(), object))
	}
}

// runToEnd lets the controllers and the nodes take turns until neither can move. It returns each state in between, and the last.
func (tr *trial) runToEnd() (states []*state) {
	tr.markServices()
	askedAgain := false
	for {
		s := tr.awaitControllers()
		tr.now, states = s, append(states, s)
		switch {
		case tr.remove(s.podsWhere(func(pod core.Pod) bool { return !isActive(pod) })), tr.startPods(s):
			askedAgain = false
		// The scheduler does not say when it has tried a pod again. What it says of a new one is sure to be about the nodes as they are.
		case !askedAgain && tr.remove(s.podsWhere(func(pod core.Pod) bool { return pod.Spec.NodeName == "" })):
			askedAgain = true
		default:
			return states
		}
	}
}

// markServices also gives each load balancer an address.
func (tr *trial) markServices() {
	var services core.ServiceList
	require.NoError(tr.t, tr.api.List(tr.t.Context(), &services, client.InNamespace(tr.namespace)))
	for _, service := range services.Items {
		require.NoError(tr.t, tr.api.Patch(tr.t.Context(), &service, patch(`{"metadata": {"labels": {%q: "%d"}}}`, seenLabel, tr.next())))
		if service.Spec.Type == core.ServiceTypeLoadBalancer && len(service.Status.LoadBalancer.Ingress) == 0 {
			address := patch(`{"status": {"loadBalancer": {"ingress": [{"hostname": "balancer-%d.invalid"}]}}}`, tr.next())
			require.NoError(tr.t, tr.api.Status().Patch(tr.t.Context(), &service, address))
		}
	}
}

// awaitControllers goes by the watches until they show nothing left to do, and then makes sure with the server.
func (tr *trial) awaitControllers() *state {
	timeout := time.After(patience)
	for {
		s, err := readState(tr.t.Context(), tr.watched, tr.namespace)
		if err == nil && s.busy() == "" {
			s, err = readState(tr.t.Context(), tr.api, tr.namespace)
		}
		require.NoError(tr.t, err)
		if s.busy() == "" {
			return s
		}
		tr.provideVolumes(s)
		select {
		case <-tr.events(tr.namespace):
		case <-timeout:
			require.FailNow(tr.t, "still waiting for "+s.busy())
		}
	}
}

func (tr *trial) provideVolumes(s *state) {
	for _, claim := range s.claims.Items {
		if claim.Spec.VolumeName != "" || tr.provided[claim.UID] {
			continue
		}
		tr.provided[claim.UID] = true
		require.NoError(tr.t, tr.api.Create(tr.t.Context(), &core.PersistentVolume{
			ObjectMeta: metav1.ObjectMeta{Name: string(claim.UID)},
			Spec: core.PersistentVolumeSpec{
				AccessModes: slices.Clone(claim.Spec.AccessModes), Capacity: claim.Spec.Resources.Requests.DeepCopy(),
				ClaimRef:               &core.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
				PersistentVolumeSource: core.PersistentVolumeSource{CSI: &core.CSIPersistentVolumeSource{Driver: "stand-in", VolumeHandle: string(claim.UID)}},
			},
		}))
	}
}

func (tr *trial) remove(pods []core.Pod) bool {
	for _, pod := range pods {
		require.NoError(tr.t, client.IgnoreNotFound(tr.api.Delete(tr.t.Context(), &pod, client.GracePeriodSeconds(0))))
	}
	return len(pods) > 0
}

// startPods starts all that a kubelet could, and reports whether there were any.
func (tr *trial) startPods(s *state) (started bool) {
	running := s.podsWhere(hasStarted)
	for _, pod := range s.podsWhere(func(pod core.Pod) bool { return pod.Spec.NodeName != "" && !hasStarted(pod) }) {
		given, complete := tr.givenTo(pod)
		holders := s.holdersOfVolumes(pod, running)
		if !complete || slices.ContainsFunc(holders, func(other core.Pod) bool { return other.Spec.NodeName != pod.Spec.NodeName }) {
			continue
		}
		tr.sharedByChance = tr.sharedByChance || len(holders) > 0
		tr.given[pod.UID], running, started = given, append(running, pod), true
		number := tr.next()
		status := patch(`{"status": {"phase": "Running", "podIP": "10.244.%d.%d", "conditions": [{"type": "Ready", "status": "True"}]}}`, number/200, number%200+1)
		require.NoError(tr.t, client.IgnoreNotFound(tr.api.Status().Patch(tr.t.Context(), &pod, status)))
	}
	return started
}

// holdersOfVolumes returns the running pods that have one of the pod's ReadWriteOnce volumes, and so hold it on their node.
func (s *state) holdersOfVolumes(pod core.Pod, running []core.Pod) (holders []core.Pod) {
	for _, claim := range s.claims.Items {
		uses := func(pod core.Pod) bool { return slices.Contains(mountedClaims(pod), claim.Name) }
		for _, other := range running {
			if claim.Spec.AccessModes[0] == core.ReadWriteOnce && uses(pod) && uses(other) {
				holders = append(holders, other)
			}
		}
	}
	return holders
}

// mountedClaims leaves out a volume that no container mounts, as a kubelet does not attach it.
func mountedClaims(pod core.Pod) (names []string) {
	for _, mount := range pod.Spec.Containers[0].VolumeMounts {
		if claim := volumeOf(pod, mount).PersistentVolumeClaim; claim != nil {
			names = append(names, claim.ClaimName)
		}
	}
	return names
}

func volumeOf(pod core.Pod, mount core.VolumeMount) core.Volume {
	return pod.Spec.Volumes[slices.IndexFunc(pod.Spec.Volumes, func(volume core.Volume) bool { return volume.Name == mount.Name })]
}

func patch(format string, arguments ...any) client.Patch {
	return client.RawPatch(types.StrategicMergePatchType, fmt.Appendf(nil, format, arguments...))
}
