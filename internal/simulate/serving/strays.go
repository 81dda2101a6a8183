package serving

import (
	"maps"
	"path"
	"slices"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Strays is the fact that the pods of a workload join a Service, and do not serve its port.
type Strays struct {
	Workload *manifest.Object
	Port     int32
	// WhileRunning says that they are a Job's or a hook's, and leave again when they end.
	WhileRunning bool
}

func (m *model) strays(s service) (harms []Harm) {
	widened := s.own && !maps.Equal(s.before.Selector, s.after.Selector)
	reach := InBatch
	if widened {
		reach = Everywhere
	}
	c := m.crowd(s.After.Namespace, reach)
	var staying, joining []*workload
	for _, w := range c.candidates(s.after.Selector) {
		switch {
		case w.Phase == FirstHooks || w.after == nil || w.after.Count == 0 || !selects(s.after.Selector, w.after.labels()):
		case w.before != nil && selects(s.before.Selector, w.before.labels()):
			staying = append(staying, w)
		case widened || w.changesHere():
			joining = append(joining, w)
		}
	}
	for _, w := range c.candidates(s.before.Selector) {
		// These run while the Service is still the old one.
		if w.Phase == FirstHooks && w.before == nil && selects(s.before.Selector, w.after.labels()) {
			joining = append(joining, w)
		}
	}
	staying = slices.DeleteFunc(staying, func(w *workload) bool { return !w.after.last() })
	for _, w := range joining {
		ports := s.after.Ports
		if w.Phase == FirstHooks {
			ports = s.before.Ports
		}
		// A pod that lacks a named port is no endpoint of it.
		numbered := slices.IndexFunc(ports, func(port core.ServicePort) bool { return port.TargetPort.Type == intstr.Int })
		if numbered >= 0 && !slices.ContainsFunc(ports, w.after.declare) && isStranger(w, staying, ports[numbered]) {
			harms = append(harms, Harm{s.After, Strays{Workload: w.After, Port: ports[numbered].TargetPort.IntVal, WhileRunning: !w.after.last()}})
		}
	}
	return harms
}

// isStranger wants a sign that pods do not listen on a port, as they need not declare it: they are a Job's, those that stay
// behind the Service do declare it, or they run another program.
func isStranger(w *workload, staying []*workload, port core.ServicePort) bool {
	if !w.after.last() {
		// A Job that stands outside the release has most likely ended.
		return w.changesHere() || w.is("CronJob")
	}
	unlike := func(other *workload) bool {
		return other.after.declare(port) || !slices.ContainsFunc(w.after.Pod.Spec.Containers, func(c core.Container) bool {
			return slices.ContainsFunc(other.after.Pod.Spec.Containers, func(o core.Container) bool { return programOf(o) == programOf(c) })
		})
	}
	return len(staying) > 0 && !slices.ContainsFunc(staying, func(other *workload) bool { return !unlike(other) })
}

func programOf(container core.Container) string {
	return path.Base(admission.ParseImage(container.Image).Repository)
}
