package images

import (
	"cmp"
	"context"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

func listNodes(ctx context.Context, server simulate.Server) ([]core.Node, error) {
	objects, err := server.List(ctx, cluster.Core("nodes"), "", cluster.Query{})
	nodes := make([]core.Node, len(objects))
	for i := 0; i < len(objects) && err == nil; i++ {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(objects[i], &nodes[i])
	}
	return nodes, err
}

// platformsFor returns those of the nodes that the pod may run on. With no such node, it goes by the pod's nodeSelector.
func platformsFor(pod *core.Pod, nodes []core.Node) (platforms []string) {
	affinity := nodeaffinity.GetRequiredNodeAffinity(pod)
	for i := range nodes {
		node := &nodes[i]
		matches, _ := affinity.Match(node) // A term that cannot be read matches nothing.
		_, repelled := scheduling.FindMatchingUntoleratedTaint(klog.Background(), node.Spec.Taints, pod.Spec.Tolerations, keepsPodsAway, true)
		if matches && !repelled && cmp.Or(pod.Spec.NodeName, node.Name) == node.Name {
			platforms = append(platforms, platformIn(node.Labels)...)
		}
	}
	if len(platforms) == 0 {
		return platformIn(pod.Spec.NodeSelector)
	}
	return distinct(platforms)
}

// keepsPodsAway leaves out the taints that tell of a node's passing state.
func keepsPodsAway(taint *core.Taint) bool {
	return taint.Effect != core.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/")
}

// platformIn returns the one that labels name, or none. Its OS is empty if they name only the architecture.
func platformIn(labels map[string]string) []string {
	if labels[core.LabelArchStable] == "" {
		return nil
	}
	return []string{labels[core.LabelOSStable] + "/" + labels[core.LabelArchStable]}
}

// lacking returns those of the wanted platforms that an image is known not to be built for.
func (a Answer) lacking(wanted []string) []string {
	if len(a.Platforms) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(wanted), func(platform string) bool {
		return slices.ContainsFunc(a.Platforms, func(built string) bool { return strings.HasSuffix(built, platform) })
	})
}

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }
