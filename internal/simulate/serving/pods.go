package serving

import (
	"slices"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// pods are those of a workload on one side. The methods that ask about them take nil for none.
type pods struct {
	admission.Pods
	object *manifest.Object
	// observed says that a controller has counted them. Otherwise all are taken to be ready.
	observed bool
	ready    int32
	// mixed says that a rollout is under way, so that the ready pods may be of an earlier template.
	mixed bool
	// firstOrdinal is a StatefulSet's.
	firstOrdinal int32
	// floor is the number below which an autoscaler does not leave them.
	floor int32
}

func podsOf(object *manifest.Object) *pods {
	if object == nil {
		return nil
	}
	fields := object.Fields()
	found := admission.PodsOf(fields)
	if found == nil {
		return nil
	}
	number := func(keys ...string) int32 { return int32(fieldpath.Get[int64](fields, keys...)) }
	p := &pods{Pods: *found, object: object, ready: found.Count, firstOrdinal: number("spec", "ordinals", "start")}
	p.Pod.Namespace = object.Namespace
	if p.observed = number("status", "observedGeneration") > 0 && object.Kind != "Pod"; p.observed {
		p.ready = number("status", "readyReplicas") + number("status", "numberReady")
		p.mixed = object.Kind == "Deployment" && number("status", "updatedReplicas") < number("status", "replicas")
		if object.Kind == "DaemonSet" {
			p.Count = number("status", "desiredNumberScheduled")
		}
	}
	unready := slices.ContainsFunc(p.Pod.Status.Conditions, func(c core.PodCondition) bool { return c.Type == core.PodReady && c.Status != core.ConditionTrue })
	if unready || p.Pod.DeletionTimestamp != nil {
		p.ready = 0
	}
	return p
}

func (p *pods) labels() map[string]string {
	if p == nil {
		return nil
	}
	return p.Pod.Labels
}

// last reports whether they are meant to keep running, as those of a Job are not.
func (p *pods) last() bool { return p != nil && p.Pod.Spec.RestartPolicy == core.RestartPolicyAlways }

func (p *pods) containers() []core.Container {
	if p == nil {
		return nil
	}
	return slices.Concat(p.Pod.Spec.InitContainers, p.Pod.Spec.Containers)
}

// ports returns those of the containers that keep running.
func (p *pods) ports() (ports []core.ContainerPort) {
	for i, container := range p.containers() {
		if isInit := i < len(p.Pod.Spec.InitContainers); !isInit || container.RestartPolicy != nil {
			ports = append(ports, container.Ports...)
		}
	}
	return ports
}

// declare reports whether a container lists the port that a Service sends to.
func (p *pods) declare(port core.ServicePort) bool {
	return slices.ContainsFunc(p.ports(), func(own core.ContainerPort) bool {
		return own.Protocol == port.Protocol && (port.TargetPort == intstr.FromString(own.Name) || port.TargetPort == intstr.FromInt32(own.ContainerPort))
	})
}

// areBehind is the endpoint controller's test, which looks for a port only if that is given by its name.
func (p *pods) areBehind(selector map[string]string, port core.ServicePort) bool {
	return p != nil && selects(selector, p.labels()) && (port.TargetPort.Type == intstr.Int || p.declare(port))
}

func (p *pods) setReplicas() bool {
	return fieldpath.Get[any](p.object.Fields(), "spec", "replicas") != nil
}
