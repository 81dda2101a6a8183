package serving

import (
	"slices"

	core "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// BlindMonitor is the fact that a ServiceMonitor or a PodMonitor found something to scrape, and will not.
type BlindMonitor struct {
	// Port is set if it still selects something, which lacks the port of this name.
	Port string
}

const monitorGroup = "monitoring.coreos.com"

// scraped is a Service or a workload as a monitor sees it: before, and after. A side is nil where there is none.
type scraped struct {
	sides       [2]*scrapedSide
	changesHere bool
}

type scrapedSide struct {
	labels map[string]string
	ports  []string
}

// monitorKind tells the two apart.
type monitorKind struct {
	Kind
	// endpoints is the field that lists the ports.
	endpoints string
	targets   func(namespace string, reach Reach) []*scraped
}

func (m *model) blindMonitors() []Harm {
	services, workloads := widest{}, widest{}
	for _, one := range m.own[serviceKind()] {
		if before := typed[core.Service](m, one.Before); before != nil && one.changes() {
			if after := typed[core.Service](m, one.After); m.losesPort(one) || after != nil && !sameButForVersions(before.Labels, after.Labels) {
				services.need(one.Before.Namespace, Everywhere)
			}
		}
	}
	for _, w := range m.workloads {
		if w.before.last() && w.changes() && w.relabels(true) {
			workloads.need(w.Before.Namespace, Everywhere)
		}
	}
	return append(
		m.blind(monitorKind{Kind{Group: monitorGroup, Kind: "ServiceMonitor"}, "endpoints", m.scrapedServices}, services),
		m.blind(monitorKind{Kind{Group: monitorGroup, Kind: "PodMonitor"}, "podMetricsEndpoints", m.scrapedPods}, workloads)...)
}

// blind asks about the release's monitors, and about others' where it takes something away.
func (m *model) blind(kind monitorKind, losing widest) (harms []Harm) {
	monitors, seen := slices.Clone(m.own[kind.Kind]), map[*list]bool{}
	for _, namespace := range losing.namespaces() {
		if l := m.listWidely(kind.Kind, namespace); !seen[l] {
			seen[l], monitors = true, append(monitors, slices.DeleteFunc(slices.Clone(l.members), func(one member) bool { return one.own })...)
		}
	}
	indexes := map[scope]*byLabel[*scraped]{}
	in := func(reach Reach) func(string) *byLabel[*scraped] {
		return func(namespace string) *byLabel[*scraped] {
			at := scope{namespace: namespace, reach: reach}
			if indexes[at] == nil {
				indexes[at] = indexOf(kind.targets(namespace, reach))
			}
			return indexes[at]
		}
	}
	for _, monitor := range monitors {
		if monitor.Before == nil || monitor.After == nil || kind.loses(monitor, in(InBatch)) == nil {
			continue
		}
		if blind := kind.loses(monitor, in(Everywhere)); blind != nil && m.operated(monitor.After.Namespace) == nil {
			harms = append(harms, Harm{monitor.After, *blind})
		}
	}
	return harms
}

func indexOf(targets []*scraped) *byLabel[*scraped] {
	var index byLabel[*scraped]
	for _, one := range targets {
		var sets []map[string]string
		for _, side := range one.sides {
			if side != nil {
				sets = append(sets, side.labels)
			}
		}
		index.add(one, sets...)
	}
	return &index
}

// sight is what a monitor finds on one side.
type sight struct {
	// found has an entry for each port that it names, which is true if something that it selects has that.
	found           map[string]bool
	ports           []string
	selects, ofOurs bool
}

func (k monitorKind) sight(monitor *manifest.Object, side int, in func(namespace string) *byLabel[*scraped]) sight {
	spec := monitor.Fields()["spec"]
	s := sight{found: map[string]bool{}}
	for _, endpoint := range below(spec, k.endpoints) {
		s.ports = append(s.ports, fieldpath.Get[string](endpoint, "port"))
	}
	namespaces := fieldpath.Get[[]any](spec, "namespaceSelector", "matchNames")
	if fieldpath.Get[bool](spec, "namespaceSelector", "any") {
		namespaces = []any{""}
	} else if len(namespaces) == 0 {
		namespaces = []any{monitor.Namespace}
	}
	selector := decoded[metav1.LabelSelector](fieldpath.Get[map[string]any](spec, "selector"))
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	for _, namespace := range namespaces {
		for _, one := range in(fieldpath.Get[string](namespace)).candidates(requiredBy(selector)) {
			if has := one.sides[side]; err == nil && has != nil && parsed.Matches(labels.Set(has.labels)) {
				s.selects, s.ofOurs = true, s.ofOurs || one.changesHere
				for _, port := range s.ports {
					s.found[port] = s.found[port] || port == "" || slices.Contains(has.ports, port)
				}
			}
		}
	}
	return s
}

// loses returns nil unless this release makes a port of the monitor find nothing, or all of them.
func (k monitorKind) loses(monitor member, in func(namespace string) *byLabel[*scraped]) *BlindMonitor {
	before, after := k.sight(monitor.Before, 0, in), k.sight(monitor.After, 1, in)
	findsAny := func(s sight) bool {
		return slices.ContainsFunc(s.ports, func(port string) bool { return s.found[port] })
	}
	if !findsAny(before) || !before.ofOurs && !monitor.changesHere() {
		return nil
	}
	for _, port := range after.ports {
		switch {
		case !after.selects:
			return &BlindMonitor{}
		case !after.found[port] && (before.found[port] || !findsAny(after)):
			return &BlindMonitor{Port: port}
		}
	}
	return nil
}

func (m *model) scrapedServices(namespace string, reach Reach) (targets []*scraped) {
	side := func(object *manifest.Object) *scrapedSide {
		s := typed[core.Service](m, object)
		if s == nil {
			return nil
		}
		seen := &scrapedSide{labels: s.Labels}
		for _, port := range s.Spec.Ports {
			seen.ports = append(seen.ports, port.Name)
		}
		return seen
	}
	for _, one := range m.list(serviceKind(), namespace, reach).members {
		targets = append(targets, &scraped{sides: [2]*scrapedSide{side(one.Before), side(one.After)}, changesHere: one.changesHere()})
	}
	return targets
}

func (m *model) scrapedPods(namespace string, reach Reach) (targets []*scraped) {
	side := func(p *pods) *scrapedSide {
		if !p.last() {
			return nil
		}
		seen := &scrapedSide{labels: p.labels()}
		for _, port := range p.ports() {
			seen.ports = append(seen.ports, port.Name)
		}
		return seen
	}
	// The pods of all namespaces are too many to ask for.
	workloads := m.workloads
	if namespace != "" {
		workloads = m.crowd(namespace, reach).all
	}
	for _, w := range workloads {
		targets = append(targets, &scraped{sides: [2]*scrapedSide{side(w.before), side(w.after)}, changesHere: w.changesHere()})
	}
	return targets
}
