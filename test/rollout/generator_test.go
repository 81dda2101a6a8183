package rollout

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

const deployment, statefulSet, daemonSet = "Deployment", "StatefulSet", "DaemonSet"

// A node has room for one pod of the second size, and for none of the third.
const smallCPU, largeCPU, hugeCPU = "100m", "2500m", "6"

// scenario is an upgrade of a release that runs well.
type scenario struct {
	Helm     int
	Nodes    []node
	Old, New chart
	// ScaledTo is the number of pods that someone gives the first workload before the upgrade, or 0.
	ScaledTo int
	Edits    []string
}

type node struct {
	Disk    string
	Tainted bool
}

func (s scenario) lowersReplicas(id string) bool {
	before, after := s.Old.workload(id), s.New.workload(id)
	return before.Replicas != nil && after.Replicas != nil && *after.Replicas < *before.Replicas
}

// String is all that it takes to do the same by hand.
func (s scenario) String() string {
	before, after := s.Old.documents(), s.New.documents()
	lines := []string{fmt.Sprintf("Helm %d, nodes %+v, scaled by hand to %d, edits %q", s.Helm, s.Nodes, s.ScaledTo, s.Edits)}
	for _, document := range before {
		lines = append(lines, map[bool]string{true: "  ", false: "- "}[slices.Contains(after, document)]+document)
	}
	for _, document := range after {
		if !slices.Contains(before, document) {
			lines = append(lines, "+ "+document)
		}
	}
	return strings.Join(lines, "\n")
}

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func generate(seed uint64) scenario {
	d := dice{rand.New(rand.NewPCG(seed, 0))}
	s := scenario{Helm: pick(d, 3, 4), Nodes: []node{{Disk: "ssd"}}}
	for range pick(d, 0, 1, 1, 2, 2, 3) {
		s.Nodes = append(s.Nodes, node{Disk: pick(d, "ssd", "hdd"), Tainted: d.oneIn(5)})
	}
	s.Old = chart{Config: config{Kind: pick(d, "ConfigMap", "Secret"), Name: "settings", Colour: "blue", Size: "small"}, HookAccount: d.oneIn(12)}
	for i, name := range []string{"web", "db"}[:pick(d, 1, 1, 2)] {
		w := d.workload(name, 8080+i, s.Nodes)
		s.Old.Workloads = append(s.Old.Workloads, w)
		if i == 0 || d.oneIn(2) {
			s.Old.Services = append(s.Old.Services, d.service(w))
		}
	}
	if first := s.Old.Workloads[0]; d.oneIn(8) && first.Kind != daemonSet && first.mostPods(s.Nodes) > first.count() {
		s.ScaledTo = first.count() + 1
	}
	s.New = copyOf(s.Old)
	for wanted := pick(d, 1, 1, 2, 2, 3); len(s.Edits) < wanted; {
		e, before := pick(d, edits()...), s.New.documents()
		e.apply(d, &s.New, &s.New.Workloads[d.IntN(len(s.New.Workloads))])
		if !slices.Equal(before, s.New.documents()) {
			s.Edits = append(s.Edits, e.name)
		}
	}
	return s
}

// workload returns one whose pods all find a node.
func (d dice) workload(name string, port int, nodes []node) workload {
	w := workload{
		Kind: pick(d, deployment, deployment, deployment, statefulSet, statefulSet, daemonSet), Name: name, App: name, Version: "v1",
		PortName: "to-" + name, Port: port, CPU: smallCPU, Disk: pick(d, "", "", "", "ssd"), Tolerates: d.oneIn(4),
		Reads: pick(d, "", oneVariable, allVariables, oneFile, allFiles), ReadsFrom: "settings", Checksum: d.oneIn(4),
	}
	w.Strategy, w.Parallel = d.strategy(w.Kind), w.Kind == statefulSet && d.oneIn(3)
	if d.oneIn(3) {
		d.takeWholeNode(&w)
	}
	switch {
	case w.Kind == statefulSet && d.oneIn(2):
		w.Claim, w.ClaimEach = "ReadWriteOnce", true
	case w.Kind != daemonSet && d.oneIn(4):
		w.Claim = pick(d, "ReadWriteOnce", "ReadWriteOncePod", "ReadWriteMany")
	}
	if w.Kind != daemonSet {
		w.Replicas = new(min(pick(d, 1, 1, 2, 2, 3, 4), w.mostPods(nodes)))
	}
	if d.oneIn(4) {
		w.Budget = d.budget(w.Kind)
	}
	return w
}

// takeWholeNode lets no two of its pods share a node. Only the first workload gets large, as a race would decide between two.
func (d dice) takeWholeNode(w *workload) {
	switch way := d.IntN(3); {
	case way == 0 && w.Port == 8080:
		w.CPU = largeCPU
	case way == 1:
		w.HostPort = true
	default:
		w.OneANode = true
	}
}

func (w workload) count() int {
	if w.Replicas == nil {
		return 1
	}
	return *w.Replicas
}

func (w workload) mostPods(nodes []node) int {
	switch {
	case !w.ClaimEach && strings.HasPrefix(w.Claim, "ReadWriteOnce"):
		return 1
	case w.HostPort || w.OneANode || w.CPU == largeCPU:
		unfit := func(n node) bool { return n.Tainted && !w.Tolerates || w.Disk != "" && w.Disk != n.Disk }
		return len(slices.DeleteFunc(slices.Clone(nodes), unfit))
	}
	return 5
}

func rolling(surge, unavailable any) fields {
	return fields{"type": "RollingUpdate", "rollingUpdate": fields{"maxSurge": surge, "maxUnavailable": unavailable}}
}

func (d dice) strategy(kind string) fields {
	onDelete := fields{"type": "OnDelete"}
	switch kind {
	case statefulSet:
		return pick(d, nil, nil, nil, onDelete, fields{"type": "RollingUpdate", "rollingUpdate": fields{"partition": 1}})
	case daemonSet:
		return pick(d, nil, nil, onDelete, rolling(1, 0), rolling(0, 2), rolling(0, "100%"))
	}
	return pick(d, nil, nil, nil, nil, fields{"type": "Recreate"}, rolling(0, 1), rolling(1, 0), rolling(1, 1), rolling("50%", "50%"), rolling(0, "25%"), rolling("100%", "100%"))
}

func (d dice) budget(kind string) fields {
	// Any other needs the scale subresource, which a DaemonSet does not have.
	if kind == daemonSet {
		return fields{"minAvailable": pick(d, 1, 2)}
	}
	return pick(d, fields{"minAvailable": pick[any](d, 1, 1, 2, "50%", "80%")}, fields{"maxUnavailable": pick[any](d, 0, 1, 1, "10%")})
}

func (d dice) service(w workload) service {
	s := service{Name: w.Name, Type: pick(d, "", "", "LoadBalancer"), Selector: map[string]string{"app": w.App}, Target: pick[any](d, w.Port, w.PortName)}
	if d.oneIn(6) {
		s.Selector["version"] = w.Version
	}
	return s
}
