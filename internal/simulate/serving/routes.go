package serving

import (
	"slices"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/helm-diff2/helm-diff2/manifest"
)

// BrokenRoute is the fact that an object names a Service, a port of one or a workload that will not be there.
type BrokenRoute struct {
	Kind, Namespace, Name string
	// Port is set if the Service will be there without it.
	Port string
	// Leaves says that it is there now.
	Leaves bool
	// Operated is a custom object of which an operator may make it, or nil.
	Operated *manifest.Object
}

// has reports whether an object, which may be nil, has what a reference asks of it.
func (m *model) has(object *manifest.Object, port intstr.IntOrString) bool {
	if object == nil || port == (intstr.IntOrString{}) {
		return object != nil
	}
	s := typed[core.Service](m, object)
	return s == nil || s.Spec.Type == core.ServiceTypeExternalName || slices.ContainsFunc(s.Spec.Ports, func(own core.ServicePort) bool {
		return port == intstr.FromString(own.Name) || port == intstr.FromInt32(own.Port)
	})
}

// losesPort reports whether a Service goes, or no longer has a port under its name or its number.
func (m *model) losesPort(one member) bool {
	before := typed[core.Service](m, one.Before)
	return one.changes() && before != nil && (one.After == nil || slices.ContainsFunc(before.Spec.Ports, func(port core.ServicePort) bool {
		return !m.has(one.After, intstr.FromInt32(port.Port)) || port.Name != "" && !m.has(one.After, intstr.FromString(port.Name))
	}))
}

// routes returns the release's own, and the others that may name what it takes away.
func (m *model) routes() (routes []member, unlisted []Harm) {
	for _, kind := range routeKinds() {
		routes = append(routes, m.own[kind]...)
	}
	seen := map[*list]bool{}
	add := func(l *list) {
		if !seen[l] {
			seen[l], routes = true, append(routes, slices.DeleteFunc(slices.Clone(l.members), func(one member) bool { return one.own })...)
		}
	}
	for _, one := range m.own[serviceKind()] {
		if !m.losesPort(one) {
			continue
		}
		ingresses := m.list(ingressKind(), one.Before.Namespace, Everywhere)
		if add(ingresses); ingresses.answer == Refused {
			unlisted = append(unlisted, Harm{one.Before, Unlisted{ingressKind()}})
		}
		for _, kind := range gatewayKinds() {
			add(m.listWidely(kind, one.Before.Namespace))
		}
		for _, kind := range serverKinds() {
			add(m.list(kind, "", Everywhere))
		}
	}
	for _, w := range m.workloads {
		for _, kind := range scalerKinds() {
			if w.After == nil && w.before.last() {
				add(m.list(kind, w.Before.Namespace, Everywhere))
			}
		}
	}
	return routes, unlisted
}

// listWidely is for a kind that may point into another namespace. It falls back on the one that these credentials may list.
func (m *model) listWidely(of Kind, namespace string) *list {
	if all := m.list(of, "", Everywhere); all.answer != Refused {
		return all
	}
	return m.list(of, namespace, Everywhere)
}

func (m *model) brokenRoutes() []Harm {
	routes, harms := m.routes()
	namedBefore := map[reference]bool{}
	for _, route := range routes {
		for _, named := range referencesOf(route.Before) {
			namedBefore[named] = true
		}
	}
	for _, route := range routes {
		told := map[BrokenRoute]bool{}
		for _, named := range referencesOf(route.After) {
			if broken := m.breaks(named, route.own && !namedBefore[named]); broken != nil && !told[*broken] {
				told[*broken], harms = true, append(harms, Harm{route.After, *broken})
			}
		}
	}
	return harms
}

// breaks returns nil unless this release takes away what is named, or newly names what will not be there.
func (m *model) breaks(named reference, isNew bool) *BrokenRoute {
	namespace := named.namespace
	one, found := m.list(named.kind, namespace, InBatch).find(namespace, named.name.name)
	broken := &BrokenRoute{Kind: named.kind.Kind, Namespace: namespace, Name: named.name.name, Operated: m.operated(namespace)}
	if isBuiltIn := named.kind == serviceKind() || named.kind.Group == "apps"; !found && isNew && isBuiltIn {
		live := m.list(named.kind, namespace, InCluster)
		if one, found = live.find(namespace, named.name.name); !found && live.answer == Complete && broken.Operated == nil {
			return broken
		}
	}
	broken.Leaves = m.has(one.Before, named.port)
	if takenAway := one.own && broken.Leaves; !found || m.has(one.After, named.port) || !isNew && !takenAway {
		return nil
	}
	if one.After != nil {
		broken.Port, broken.Operated = named.port.String(), nil
	}
	return broken
}
