package serving

import (
	"slices"
	"strconv"

	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// rivalsOf returns the other workloads whose pods cannot be on a node with this one's in the end.
func (c *crowd) rivalsOf(w *workload) []*workload {
	if c.rivals != nil {
		return c.rivals[w]
	}
	c.rivals = map[*workload][]*workload{}
	link := func(a, b *workload) {
		if a != b && b.after.last() && b.after.Count > 0 && !slices.Contains(c.rivals[a], b) {
			c.rivals[a], c.rivals[b] = append(c.rivals[a], b), append(c.rivals[b], a)
		}
	}
	binding := map[int32][]*workload{}
	for _, one := range c.all {
		if !one.after.last() || one.after.Count == 0 {
			continue
		}
		for _, term := range one.after.antiAffinity() {
			for _, other := range c.candidates(requiredBy(term.LabelSelector)) {
				if other.after != nil && one.after.mean(term, other.after) {
					link(one, other)
				}
			}
		}
		for _, port := range one.after.ports() {
			for _, other := range binding[port.HostPort] {
				if one.after.hostPortOf(other.after) != "" {
					link(one, other)
				}
			}
			if port.HostPort != 0 {
				binding[port.HostPort] = append(binding[port.HostPort], one)
			}
		}
	}
	return c.rivals[w]
}

// excludeOthers reports whether the pods keep any others from their node.
func (p *pods) excludeOthers() bool { return p.hostPortOf(p) != "" || len(p.antiAffinity()) > 0 }

func (p *pods) antiAffinity() []core.PodAffinityTerm {
	if p == nil || p.Pod.Spec.Affinity == nil || p.Pod.Spec.Affinity.PodAntiAffinity == nil {
		return nil
	}
	return p.Pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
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
	for _, term := range p.antiAffinity() {
		if others != nil && p.mean(term, others) {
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

// mean reports whether a term of these pods is sure to be about the others, which are in their namespace.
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
