package serving

import (
	"slices"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
)

// nodeObstacle counts against the nodes only the workload's own pods and their rivals, so what it finds is so however empty the
// cluster is otherwise.
func (m placement) nodeObstacle(w *workload) *Stuck {
	namespace, same := w.After.Namespace, w.needsTheSame()
	reach := InBatch
	if !same && w.after.excludeOthers() {
		reach = InCluster
	}
	rivals := m.crowd(namespace, reach).rivalsOf(w)
	mayCrowd := w.needsSurge() && (len(w.after.requests()) > 0 || w.after.excludeOthers())
	if same && !mayCrowd && len(rivals) == 0 || !m.explainsToday(w) {
		return nil
	}
	nodes := m.nodesFor(w.after)
	if w.is("DaemonSet") {
		// Its controller makes a pod for each node that matches, and is content with none.
		w.after.Count = int32(len(nodes))
	}
	switch {
	case w.after.Count == 0:
		return nil
	case len(m.labelledFor(w.after)) == 0:
		return &Stuck{Obstacle: NoNodeMatches}
	case len(nodes) == 0:
		return &Stuck{Obstacle: NodesTainted}
	case m.lackOfRoom(w, nodes, rivals, &crowd{}) == nil && len(rivals) == 0:
		return nil
	}
	// Only now is it worth asking where the pods really are.
	return m.lackOfRoom(w, nodes, rivals, m.crowd(namespace, InCluster))
}

// followNodes counts the pods of a DaemonSet that may get other nodes. Its controller deletes those on the nodes that no longer
// match at once, whatever the strategy.
func (m placement) followNodes(w *workload) {
	if !w.is("DaemonSet") || !w.differs || w.needsTheSame() || !m.explainsToday(w) {
		return
	}
	had := map[*core.Node]bool{}
	for _, node := range m.nodesFor(w.before) {
		had[node] = true
	}
	// A pod that runs stays on a node whose NoSchedule taint it no longer tolerates.
	keepsOne := slices.ContainsFunc(m.labelledFor(w.after), func(node *core.Node) bool { return had[node] })
	nodes := m.nodesFor(w.after)
	w.spreads = slices.ContainsFunc(nodes, func(node *core.Node) bool { return !had[node] })
	w.after.Count, w.counted = int32(len(nodes)), true
	w.strategy = strategyOf(w.after)
	if w.replaced, w.gap = w.course(); !keepsOne {
		w.replaced, w.gap = true, OtherNodes
	}
}

// needsSurge reports whether no old pod stops before a new one is ready.
func (w *workload) needsSurge() bool {
	return w.replaced && w.gap == NoGap && (w.is("Deployment") && w.unavailable == 0 || w.is("DaemonSet") && w.surge > 0)
}

// needsTheSame reports whether the new pods fit wherever the old ones do, which spares the list of nodes.
func (w *workload) needsTheSame() bool {
	needs := func(p *pods) []any {
		spec := p.Pod.Spec
		return []any{spec.NodeName, spec.NodeSelector, spec.Affinity, spec.Tolerations, spec.TopologySpreadConstraints, p.requests(), p.hostPortOf(p), p.avoid(p)}
	}
	return w.before != nil && w.after.Count <= w.before.Count && equality.Semantic.DeepEqual(needs(w.before), needs(w.after))
}

// explainsToday reports whether the nodes have a place for the pods that run now. If not, something that is not known places
// them: another scheduler, a webhook that adds tolerations, or a cloud that makes a node for each pod.
func (m placement) explainsToday(w *workload) bool {
	switch {
	case w.after.Pod.Spec.SchedulerName != core.DefaultSchedulerName:
		return false
	case w.before == nil || w.before.Count == 0:
		return slices.ContainsFunc(m.nodes(), func(node *core.Node) bool { return len(node.Spec.Taints) == 0 })
	}
	return room(m.nodesFor(w.before), w.before, nil).Started >= w.before.Count
}

func (m placement) lackOfRoom(w *workload, nodes []*core.Node, rivals []*workload, seen *crowd) *Stuck {
	load := map[*core.Node]int32{}
	var old, others []occupant
	if w.before != nil {
		// A Deployment is scaled before it is rolled.
		old = []occupant{m.place(w.before, w.after.Count, seen.podsOf(w), load)}
	}
	for _, rival := range rivals {
		others = append(others, m.place(rival.after, rival.after.Count, seen.podsOf(rival), load))
	}
	if alone := room(nodes, w.after, others); alone.Started < w.after.Count {
		alone.Rival = rivalFor(alone, w, rivals)
		return &alone
	}
	if !w.needsSurge() {
		return nil
	}
	// One place is enough for a Deployment, as each new pod frees another.
	beside := room(nodes, w.after, append(others, old...))
	if beside.ByOldPods = true; beside.Started == 0 || w.is("DaemonSet") && beside.Started < w.after.Count {
		return &beside
	}
	return nil
}

// rivalFor names a workload that is in the way, if the obstacle can be one.
func rivalFor(stuck Stuck, w *workload, rivals []*workload) string {
	for _, rival := range rivals {
		byPort := w.after.hostPortOf(rival.after) != ""
		if stuck.Obstacle == HostPort && byPort || stuck.Obstacle == AntiAffinity && len(w.after.avoid(rival.after))+len(rival.after.avoid(w.after)) > 0 {
			return rival.After.Kind + " " + rival.After.Name
		}
	}
	return ""
}

// occupant is some pods, and how many of them each node has.
type occupant struct {
	pods     *pods
	requests core.ResourceList
	places   map[*core.Node]int32
}

// place puts pods where they were seen, and spreads the rest over the nodes with the least load, as the scheduler does.
func (m placement) place(p *pods, count int32, seen []*pods, load map[*core.Node]int32) occupant {
	o, nodes, onNode := occupant{pods: p, requests: p.requests(), places: map[*core.Node]int32{}}, m.nodesFor(p), map[string]int32{}
	put := func(node *core.Node, pods int32) {
		if pods = min(pods, count); pods > 0 {
			o.places[node], load[node], count = o.places[node]+pods, load[node]+pods, count-pods
		}
	}
	if p.object.Kind == "DaemonSet" {
		count, seen = int32(len(nodes)), nil
	}
	for _, pod := range seen {
		onNode[pod.Pod.Spec.NodeName]++
	}
	// A ReplicaSet that shrinks first removes the pods that share a node.
	for round, placed := int32(0), true; placed; round++ {
		placed = false
		for _, node := range nodes {
			if count > 0 && onNode[node.Name] > round {
				put(node, 1)
				placed = true
			}
		}
	}
	slices.SortStableFunc(nodes, func(a, b *core.Node) int { return int(load[a] - load[b]) })
	for i, node := range nodes {
		left := int32(len(nodes) - i)
		put(node, (count+left-1)/left)
	}
	return o
}

// room returns how many of the pods can start beside the occupants, and what stops the next.
func room(nodes []*core.Node, p *pods, occupants []occupant) (limit Stuck) {
	taken, bound := map[[2]string]bool{}, map[*core.Node]string{}
	take := func(node *core.Node, keys []string) {
		for _, key := range keys {
			if value, found := node.Labels[key]; found {
				taken[[2]string{key, value}] = true
			}
		}
	}
	fromEachOther, ownPort, wanted := p.avoid(p), p.hostPortOf(p), p.requests()
	keys := slices.Clone(fromEachOther)
	for _, o := range occupants {
		apart, port := slices.Concat(p.avoid(o.pods), o.pods.avoid(p)), p.hostPortOf(o.pods)
		for node := range o.places {
			if take(node, apart); port != "" {
				bound[node] = port
			}
		}
		keys = append(keys, apart...)
	}
	for _, node := range nodes {
		fit, resource := fits(node, wanted, occupants)
		inTakenDomain := slices.IndexFunc(keys, func(key string) bool { return taken[[2]string{key, node.Labels[key]}] })
		apart := slices.IndexFunc(fromEachOther, func(key string) bool { _, found := node.Labels[key]; return found })
		switch isDaemon := p.object.Kind == "DaemonSet"; {
		case inTakenDomain >= 0:
			fit, limit.Obstacle, limit.Name = 0, AntiAffinity, keys[inTakenDomain]
		case bound[node] != "":
			fit, limit.Obstacle, limit.Name = 0, HostPort, bound[node]
		case fit > 0 && isDaemon:
			fit = 1
			take(node, fromEachOther)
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
