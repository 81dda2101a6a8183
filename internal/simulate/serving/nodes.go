package serving

import (
	"maps"
	"math"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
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

func (m placement) nodes() (nodes []*core.Node) {
	for _, one := range m.list(nodeKind(), "", InCluster).members {
		if node := typed[core.Node](m.model, one.After); node != nil && !one.own {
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
func (m placement) labelledFor(p *pods) []*core.Node {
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
func (m placement) nodesFor(p *pods) []*core.Node {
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

// fits returns how many pods with these requests a node has room for beside the occupants, and the resource that runs out.
func fits(node *core.Node, wanted core.ResourceList, occupants []occupant) (count int32, resource string) {
	count = math.MaxInt32
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		each, has := wanted[name], node.Status.Allocatable[name]
		if each.Sign() <= 0 || len(node.Status.Allocatable) == 0 {
			continue
		}
		free := has.AsApproximateFloat64()
		for _, o := range occupants {
			held := o.requests[name]
			free -= float64(o.places[node]) * held.AsApproximateFloat64()
		}
		// The margin keeps a sum that fits exactly from failing by rounding.
		fit := free/each.AsApproximateFloat64() + 1e-9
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
