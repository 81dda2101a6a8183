package serving

import (
	"maps"
	"slices"

	core "k8s.io/api/core/v1"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Outage is the fact that ports of a Service had a ready pod, and will have none: for good if it Lasts, and else for a while.
type Outage struct {
	Lasts bool
	// Ports is empty if it is all of them.
	Ports []int32
	Cause OutageCause
	// Workload is one that served them, and Gap is its rollout's.
	Workload *manifest.Object
	Gap      Gap
	// Name is the label, as KEY=VALUE, or the named port that pods lack.
	Name string
	// Operated is a custom object of which an operator may make pods for the Service, or nil.
	Operated *manifest.Object
}

// OutageCause is why a port has no pod.
type OutageCause int

// The causes.
const (
	// ByRollout is a workload that is built so.
	ByRollout OutageCause = iota
	// OldPodsLackLabel and OldPodsLackPort are for a Service that changes under them.
	OldPodsLackLabel
	OldPodsLackPort
	NewPodsLackLabel
	NewPodsLackPort
	WorkloadLeaves
	NoPodsWanted
	NewPodsCannotStart
)

func serviceKind() Kind { return Kind{Kind: "Service"} }

// service is one that has a selector on both sides. Nothing is known of the endpoints of any other.
type service struct {
	member
	before, after core.ServiceSpec
}

func (m *model) service(one member) (_ service, hasSelectors bool) {
	before, after := typed[core.Service](m, one.Before), typed[core.Service](m, one.After)
	selectsPods := func(s *core.Service) bool {
		return s != nil && len(s.Spec.Selector) > 0 && s.Spec.Type != core.ServiceTypeExternalName
	}
	if !selectsPods(before) || !selectsPods(after) {
		return service{}, false
	}
	return service{member: one, before: before.Spec, after: after.Spec}, true
}

// endpoints asks about each Service whose pods may change.
func (m *model) endpoints() (harms []Harm) {
	reaches := widest{}
	for _, one := range m.own[serviceKind()] {
		if one.changes() {
			reaches.need(one.object().Namespace, InBatch)
		}
	}
	for _, w := range m.workloads {
		switch namespace := w.object().Namespace; {
		case !w.changes():
		case (w.before.last() || w.after.last()) && (w.relabels(true) || w.ran() && w.after.Count == 0):
			reaches.need(namespace, Everywhere)
		case w.relabels(false) || w.gap != NoGap:
			reaches.need(namespace, InCluster)
		default:
			reaches.need(namespace, InBatch)
		}
	}
	for _, namespace := range reaches.namespaces() {
		for _, one := range m.list(serviceKind(), namespace, reaches[namespace]).members {
			if s, hasSelectors := m.service(one); hasSelectors {
				harms = append(append(harms, m.outages(s)...), m.strays(s)...)
			}
		}
	}
	return harms
}

// outages has one harm for the ports that have none for the same reason.
func (m *model) outages(s service) (harms []Harm) {
	var found []*Outage
	for _, port := range s.after.Ports {
		old := slices.IndexFunc(s.before.Ports, func(old core.ServicePort) bool { return old.Port == port.Port && old.Protocol == port.Protocol })
		if old < 0 {
			continue
		}
		outage := m.outage(servicePort{service: s, was: s.before.Ports[old], is: port})
		if outage == nil {
			continue
		}
		i := slices.IndexFunc(found, func(o *Outage) bool {
			return o.Lasts == outage.Lasts && o.Cause == outage.Cause && o.Name == outage.Name
		})
		if i < 0 {
			i, found = len(found), append(found, outage)
		}
		found[i].Ports = append(found[i].Ports, port.Port)
	}
	for _, outage := range found {
		if len(outage.Ports) == len(s.after.Ports) {
			outage.Ports = nil
		}
		harms = append(harms, Harm{s.After, *outage})
	}
	return harms
}

// servicePort is a port that a Service has on both sides.
type servicePort struct {
	service
	was, is core.ServicePort
}

func (p servicePort) repointedHere() bool {
	return p.own && (p.was.TargetPort != p.is.TargetPort || !maps.Equal(p.before.Selector, p.after.Selector))
}

func (p servicePort) had(w *workload) bool {
	return w.ran() && w.before.areBehind(p.before.Selector, p.was)
}

func (p servicePort) gets(pods *pods) bool { return pods.areBehind(p.after.Selector, p.is) }

func (p servicePort) endsWith(w *workload) bool {
	return w.keepsOldPods() && p.gets(w.before) || w.runsNewPods() && p.gets(w.after)
}

// backing is the workloads that stand behind a port.
type backing struct {
	before              []*workload
	meanwhile, inTheEnd bool
}

func (p servicePort) backingIn(c *crowd) (b backing) {
	for _, w := range c.near(p.before.Selector) {
		if p.had(w) {
			b.before = append(b.before, w)
		}
	}
	for _, w := range c.near(p.after.Selector) {
		b.meanwhile = b.meanwhile || w.bridges() && p.gets(w.before)
		b.inTheEnd = b.inTheEnd || p.endsWith(w)
	}
	return b
}

func (b backing) holds() bool { return b.meanwhile && b.inTheEnd }

// outage looks outside the batch only for a port that this release seems to leave without pods.
func (m *model) outage(p servicePort) *Outage {
	namespace := p.After.Namespace
	culprit := func(b backing) int {
		return slices.IndexFunc(b.before, func(w *workload) bool { return w.changesHere() || p.repointedHere() })
	}
	b, reach := p.backingIn(m.crowd(namespace, InBatch)), Everywhere
	if b.holds() || culprit(b) < 0 && !p.repointedHere() {
		return nil
	} else if b.inTheEnd && !p.repointedHere() {
		reach = InCluster
	}
	all := m.crowd(namespace, reach)
	if b = p.backingIn(all); b.holds() || culprit(b) < 0 {
		return nil
	}
	w := b.before[culprit(b)]
	// A program may label its own pods, as the leader of a database does.
	labelledLater := !selects(p.after.Selector, w.before.labels()) && slices.ContainsFunc(all.podsOf(w), p.gets)
	if labelledLater || m.customMakesPods(namespace, p.after.Selector) && !b.inTheEnd {
		return nil
	}
	outage := &Outage{Lasts: !b.inTheEnd, Workload: w.object(), Gap: w.gap}
	if outage.Cause, outage.Name = p.cause(w, outage.Lasts); outage.Lasts {
		outage.Operated = m.operated(namespace)
	} else if w.before.mixed && !p.gets(w.before) {
		// This may be the way back to the pods that still run.
		return nil
	}
	return outage
}

// customMakesPods reports whether a custom object has a template for pods that fit the selector, as those have
// that stand in for a Deployment.
func (m *model) customMakesPods(namespace string, selector map[string]string) bool {
	return slices.ContainsFunc(m.custom[namespace], func(one member) bool {
		return selects(selector, textsOf(fieldpath.Get[map[string]any](one.After.Fields(), "spec", "template", "metadata", "labels")))
	})
}

func textsOf(fields map[string]any) map[string]string {
	texts := make(map[string]string, len(fields))
	for key, value := range fields {
		texts[key] = fieldpath.Get[string](value)
	}
	return texts
}

func (p servicePort) cause(w *workload, lasts bool) (_ OutageCause, name string) {
	lacked := func(pods *pods, label, port OutageCause) (OutageCause, string) {
		for _, key := range slices.Sorted(maps.Keys(p.after.Selector)) {
			if value, found := pods.labels()[key]; !found || value != p.after.Selector[key] {
				return label, key + "=" + p.after.Selector[key]
			}
		}
		return port, p.is.TargetPort.StrVal
	}
	switch {
	case w.after == nil:
		return WorkloadLeaves, ""
	case w.after.Count == 0:
		return NoPodsWanted, ""
	case lasts && !p.gets(w.after):
		return lacked(w.after, NewPodsLackLabel, NewPodsLackPort)
	case lasts && w.stuck != nil:
		return NewPodsCannotStart, ""
	case !p.gets(w.before):
		return lacked(w.before, OldPodsLackLabel, OldPodsLackPort)
	}
	return ByRollout, ""
}
