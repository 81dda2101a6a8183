package serving

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	resourcehelper "k8s.io/component-helpers/resource"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

func nodeKind() Kind { return Kind{Kind: "Node"} }

// decoded leaves empty what does not fit the type.
func decoded[T any](fields map[string]any) *T {
	var value T
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &value)
	return &value
}

func (m *model) nodes() (nodes []*core.Node) {
	for _, one := range m.list(nodeKind(), "", InCluster).members {
		if node := typed[core.Node](m, one.After); node != nil && !one.own {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func matching(nodes []*core.Node, selector *core.NodeSelector) []*core.Node {
	parsed := nodeaffinity.NewLazyErrorNodeSelector(selector)
	return slices.DeleteFunc(nodes, func(node *core.Node) bool {
		matches, _ := parsed.Match(node) // A term that cannot be parsed matches none.
		return !matches
	})
}

// labelledFor returns the nodes that have the labels which the pods ask for.
func (m *model) labelledFor(p *pods) []*core.Node {
	spec, required := p.Pod.Spec, nodeaffinity.GetRequiredNodeAffinity(&p.Pod)
	return slices.DeleteFunc(m.nodes(), func(node *core.Node) bool {
		matches, _ := required.Match(node) // A term that cannot be parsed matches none.
		lacksTopology := slices.ContainsFunc(spec.TopologySpreadConstraints, func(c core.TopologySpreadConstraint) bool {
			_, found := node.Labels[c.TopologyKey]
			return c.WhenUnsatisfiable == core.DoNotSchedule && !found
		})
		return !matches || lacksTopology || spec.NodeName != "" && spec.NodeName != node.Name
	})
}

// nodesFor returns those that the pods may run on, whatever their size.
func (m *model) nodesFor(p *pods) []*core.Node {
	isDaemon := p.object.Kind == "DaemonSet"
	repels := func(taint *core.Taint) bool {
		// The controller of a DaemonSet adds tolerations for the conditions of a node.
		return taint.Effect != core.TaintEffectPreferNoSchedule && (!isDaemon || !strings.HasPrefix(taint.Key, "node.kubernetes.io/"))
	}
	return slices.DeleteFunc(m.labelledFor(p), func(node *core.Node) bool {
		taints := node.Spec.Taints
		if node.Spec.Unschedulable {
			taints = append(slices.Clip(taints), core.Taint{Key: core.TaintNodeUnschedulable, Effect: core.TaintEffectNoSchedule})
		}
		_, repelled := scheduling.FindMatchingUntoleratedTaint(klog.Logger{}, taints, p.Pod.Spec.Tolerations, repels, true)
		return repelled && p.Pod.Spec.NodeName == ""
	})
}

// nodeObstacle counts only the workload's own pods against the nodes, so what it finds is so however empty the cluster is.
func (m *model) nodeObstacle(w *workload) *Stuck {
	needsSurge := w.is("Deployment") && w.replaced && w.gap == NoGap && w.unavailable == 0
	mayCrowd := needsSurge && (len(w.after.requests()) > 0 || w.after.hostPortOf(w.before) != "" || len(w.after.avoid(w.before)) > 0)
	if w.needsTheSame() && !mayCrowd || !m.explainsToday(w) {
		return nil
	}
	nodes := m.nodesFor(w.after)
	switch {
	case len(m.labelledFor(w.after)) == 0:
		return &Stuck{Obstacle: NoNodeMatches}
	case len(nodes) == 0:
		return &Stuck{Obstacle: NodesTainted}
	}
	if alone := room(nodes, w.after, nil, nil); alone.Started < w.after.Count {
		return &alone
	}
	if !needsSurge || room(nodes, w.after, w.before, m.placesOf(w, nil)).Started > 0 {
		return nil
	}
	// Only now is it worth asking where the old pods really are.
	beside := room(nodes, w.after, w.before, m.placesOf(w, m.crowd(w.After.Namespace, InCluster).live[w]))
	if beside.ByOldPods = true; beside.Started > 0 {
		return nil
	}
	return &beside
}

// explainsToday reports whether the nodes have a place for the pods that run now. If not, something that is not known places
// them: another scheduler, a webhook that adds tolerations, or a cloud that makes a node for each pod.
func (m *model) explainsToday(w *workload) bool {
	switch {
	case w.after.Pod.Spec.SchedulerName != core.DefaultSchedulerName:
		return false
	case w.before == nil || w.before.Count == 0:
		return slices.ContainsFunc(m.nodes(), func(node *core.Node) bool { return len(node.Spec.Taints) == 0 })
	}
	return room(m.nodesFor(w.before), w.before, nil, nil).Started >= w.before.Count
}

// placesOf returns the number of old pods on each node. A Deployment is scaled before it is rolled, and the scheduler spreads
// the pods that have not been seen.
func (m *model) placesOf(w *workload, seen []*pods) map[*core.Node]int32 {
	places, left, onNode := map[*core.Node]int32{}, w.after.Count, map[string]int32{}
	for _, pod := range seen {
		onNode[pod.Pod.Spec.NodeName]++
	}
	for _, node := range m.nodes() {
		if count := min(left, onNode[node.Name]); count > 0 {
			places[node], left = count, left-count
		}
	}
	nodes := m.nodesFor(w.before)
	slices.SortStableFunc(nodes, func(a, b *core.Node) int { return int(places[a] - places[b]) })
	for i, node := range nodes[:min(len(nodes), int(left))] {
		places[node] += (left + int32(len(nodes)-i) - 1) / int32(len(nodes))
	}
	return places
}

// room returns how many new pods can start beside old ones in these places, and what stops the next.
func room(nodes []*core.Node, p, old *pods, places map[*core.Node]int32) (limit Stuck) {
	taken := map[[2]string]bool{}
	take := func(node *core.Node, keys []string) {
		for _, key := range keys {
			if value, found := node.Labels[key]; found {
				taken[[2]string{key, value}] = true
			}
		}
	}
	fromEachOther, fromOld := p.avoid(p), slices.Concat(p.avoid(old), old.avoid(p))
	for node := range places {
		take(node, fromOld)
	}
	keys, wanted, held := slices.Concat(fromEachOther, fromOld), p.requests(), old.requests()
	ownPort, oldPort := p.hostPortOf(p), p.hostPortOf(old)
	for _, node := range nodes {
		fit, resource := fits(node, wanted, held, places[node])
		inTakenDomain := slices.IndexFunc(keys, func(key string) bool { return taken[[2]string{key, node.Labels[key]}] })
		apart := slices.IndexFunc(fromEachOther, func(key string) bool { _, found := node.Labels[key]; return found })
		switch {
		case inTakenDomain >= 0:
			fit, limit.Obstacle, limit.Name = 0, AntiAffinity, keys[inTakenDomain]
		case oldPort != "" && places[node] > 0:
			fit, limit.Obstacle, limit.Name = 0, HostPort, oldPort
		case fit > 0 && apart >= 0:
			fit, limit.Obstacle, limit.Name = 1, AntiAffinity, fromEachOther[apart]
			take(node, fromEachOther)
		case fit > 0 && ownPort != "":
			fit, limit.Obstacle, limit.Name = 1, HostPort, ownPort
		case limit.Name == "":
			limit.Obstacle, limit.Name = NodesTooSmall, resource
		}
		if limit.Started += min(fit, p.Count-limit.Started); limit.Started == p.Count {
			break
		}
	}
	return limit
}

// fits returns how many pods with these requests a node has room for beside some others, and the resource that runs out.
func fits(node *core.Node, wanted, held core.ResourceList, others int32) (count int32, resource string) {
	count = math.MaxInt32
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		each, has, used := wanted[name], node.Status.Allocatable[name], held[name]
		if each.Sign() <= 0 || len(node.Status.Allocatable) == 0 {
			continue
		}
		// The margin keeps a sum that fits exactly from failing by rounding.
		fit := (has.AsApproximateFloat64()-float64(others)*used.AsApproximateFloat64())/each.AsApproximateFloat64() + 1e-9
		if fit < float64(count) {
			count, resource = int32(max(0, fit)), string(name)
		}
	}
	return count, resource
}

func (p *pods) requests() core.ResourceList {
	if p == nil {
		return nil
	}
	return resourcehelper.PodRequests(&p.Pod, resourcehelper.PodResourcesOptions{})
}

// hostPortOf returns one that these pods and the others both bind, or nothing.
func (p *pods) hostPortOf(others *pods) string {
	everywhere := func(address string) bool { return address == "" || address == "0.0.0.0" }
	for _, port := range p.ports() {
		clashes := func(other core.ContainerPort) bool {
			sameAddress := port.HostIP == other.HostIP || everywhere(port.HostIP) || everywhere(other.HostIP)
			return port.HostPort == other.HostPort && port.Protocol == other.Protocol && sameAddress
		}
		if port.HostPort != 0 && slices.ContainsFunc(others.ports(), clashes) {
			return strconv.Itoa(int(port.HostPort))
		}
	}
	return ""
}

// avoid returns the topology keys by which these pods must keep away from the others.
func (p *pods) avoid(others *pods) (keys []string) {
	if p == nil || others == nil || p.Pod.Spec.Affinity == nil || p.Pod.Spec.Affinity.PodAntiAffinity == nil {
		return nil
	}
	for _, term := range p.Pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
		if p.mean(term, others) {
			keys = append(keys, term.TopologyKey)
		}
	}
	return keys
}

// seekEachOther reports whether the pods ask, or wish, to be on one node.
func (p *pods) seekEachOther() bool {
	if p.Pod.Spec.Affinity == nil || p.Pod.Spec.Affinity.PodAffinity == nil {
		return false
	}
	affinity := p.Pod.Spec.Affinity.PodAffinity
	// Pods that must be beside some others are most often beside the one that has the volume.
	onNode := func(term core.PodAffinityTerm) bool { return term.TopologyKey == core.LabelHostname }
	return slices.ContainsFunc(affinity.RequiredDuringSchedulingIgnoredDuringExecution, onNode) ||
		slices.ContainsFunc(affinity.PreferredDuringSchedulingIgnoredDuringExecution, func(wish core.WeightedPodAffinityTerm) bool {
			return onNode(wish.PodAffinityTerm) && p.mean(wish.PodAffinityTerm, p)
		})
}

// mean reports whether a term of these pods is sure to be about the others, which are of the same workload.
func (p *pods) mean(term core.PodAffinityTerm, others *pods) bool {
	selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
	inNamespace := len(term.Namespaces) == 0 && term.NamespaceSelector == nil || slices.Contains(term.Namespaces, p.Pod.Namespace) ||
		term.NamespaceSelector != nil && term.NamespaceSelector.Size() == 0
	differs := func(key string) bool {
		ofRevision := key == apps.DefaultDeploymentUniqueLabelKey || key == apps.ControllerRevisionHashLabelKey
		return ofRevision && p != others || p.labels()[key] != others.labels()[key]
	}
	narrowed := slices.ContainsFunc(term.MatchLabelKeys, differs) || len(term.MismatchLabelKeys) > 0
	return err == nil && inNamespace && !narrowed && selector.Matches(labels.Set(others.labels()))
}
