package admission

import (
	"slices"

	apps "k8s.io/api/apps/v1"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

// RunsPods reports whether objects of a kind are pods or make some.
func RunsPods(group, kind string) bool {
	switch group {
	case "":
		return kind == "Pod" || kind == "ReplicationController"
	case apps.GroupName:
		return kind != "ControllerRevision"
	}
	return group == batch.GroupName
}

// Pods are those that a workload makes, or a Pod itself.
type Pods struct {
	// Pod is one of them, as the server gets it.
	Pod core.Pod
	// Count is how many run at once. For a DaemonSet that is not live, it is the least that can be expected.
	Count int32
	// Surges says that a rollout takes no old pod away before a new one runs.
	Surges bool
	// ClaimTemplates names the volumes that a StatefulSet gives each pod.
	ClaimTemplates []string
}

// PodsOf returns nil for an object that makes no pods, or that the server cannot read.
func PodsOf(fields map[string]any) *Pods {
	// Whatever makes pods has a spec. ConfigMaps, which have none, can be many and large.
	if fields["spec"] == nil {
		return nil
	}
	object, _, _ := decode(fields) // Invalid tells of an object that does not decode.
	pods := &Pods{Count: 1}
	switch o := object.(type) {
	case *core.Pod:
		pods.Pod = *o
		return pods
	case *apps.Deployment:
		pods.Count, pods.Surges = *o.Spec.Replicas, surges(&o.Spec)
	case *apps.StatefulSet:
		pods.Count = *o.Spec.Replicas
		for _, claim := range o.Spec.VolumeClaimTemplates {
			pods.ClaimTemplates = append(pods.ClaimTemplates, claim.Name)
		}
	case *apps.ReplicaSet:
		pods.Count = *o.Spec.Replicas
	case *core.ReplicationController:
		pods.Count = *o.Spec.Replicas
	case *apps.DaemonSet:
		pods.Count = max(1, o.Status.DesiredNumberScheduled)
	case *batch.Job:
		pods.Count = parallelPods(o.Spec)
	case *batch.CronJob:
		if pods.Count = parallelPods(o.Spec.JobTemplate.Spec); *o.Spec.Suspend {
			pods.Count = 0
		}
	}
	template := podTemplateOf(object)
	if template == nil {
		return nil
	}
	pods.Pod = core.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	defaultPod(&pods.Pod.Spec)
	return pods
}

// Fields returns the pod as an object.
func (p *Pods) Fields() map[string]any { return cluster.Untyped(&p.Pod) }

// Replace reports whether these pods are made anew where the others, which may be nil, are running.
func (p *Pods) Replace(others *Pods) bool {
	return others == nil || !equality.Semantic.DeepEqual(p.Pod, others.Pod)
}

func surges(spec *apps.DeploymentSpec) bool {
	rolling := spec.Strategy.RollingUpdate
	if rolling == nil {
		return false
	}
	unavailable, err := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, int(*spec.Replicas), false)
	surge, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxSurge, int(*spec.Replicas), true)
	return err == nil && unavailable == 0 && surge > 0
}

func parallelPods(spec batch.JobSpec) int32 {
	switch defaultJob(&spec); {
	case *spec.Suspend:
		return 0
	case spec.Completions != nil:
		return min(*spec.Parallelism, *spec.Completions)
	}
	return *spec.Parallelism
}

func podTemplateOf(object runtime.Object) *core.PodTemplateSpec {
	switch o := object.(type) {
	case *apps.Deployment:
		return &o.Spec.Template
	case *apps.StatefulSet:
		return &o.Spec.Template
	case *apps.DaemonSet:
		return &o.Spec.Template
	case *apps.ReplicaSet:
		return &o.Spec.Template
	case *batch.Job:
		return &o.Spec.Template
	case *batch.CronJob:
		return &o.Spec.JobTemplate.Spec.Template
	case *core.ReplicationController:
		return o.Spec.Template
	}
	return nil
}

func containersOf(spec *core.PodSpec) []core.Container {
	return slices.Concat(spec.InitContainers, spec.Containers)
}

func eachContainer(spec *core.PodSpec, visit func(*core.Container)) {
	for _, containers := range [][]core.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			visit(&containers[i])
		}
	}
}
