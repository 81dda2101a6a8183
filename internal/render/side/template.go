package side

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// Template says that a chart is rendered by `helm template`, which is told of the cluster by its flags. These take the place
// of the cluster's version and of its APIs, if they are set.
type Template struct {
	KubeVersion string
	APIVersions []string
}

// capabilities returns those of `helm template`, which has every API of its client library, served or not, and is given those of the
// cluster's that can be watched.
func (t Template) capabilities(cluster helm.Capabilities) helm.Capabilities {
	apis := t.APIVersions
	if len(apis) == 0 {
		apis = slices.DeleteFunc(slices.Clone(cluster.APIVersions), cannotBeWatched)
	}
	// A vendor's suffix is dropped.
	version, _, _ := strings.Cut(strings.ReplaceAll(cluster.KubeVersion, "+", "-"), "-")
	return helm.Capabilities{Helm: cluster.Helm, Offline: true, KubeVersion: cmp.Or(t.KubeVersion, "v"+strings.TrimPrefix(version, "v")), APIVersions: apis}
}

// cannotBeWatched is true of the kinds of subresources, and of those that are only asked about.
func cannotBeWatched(api string) bool {
	kind := api[strings.LastIndex(api, "/")+1:]
	isReview := strings.HasSuffix(kind, "Review") && strings.Contains(api, ".k8s.io/")
	isOptions := strings.HasSuffix(kind, "Options") && strings.HasPrefix(api, "v1/")
	return isReview || isOptions || strings.HasPrefix(api, "metrics.k8s.io/") || api == "v1/Binding" || api == "v1/ComponentStatus" ||
		slices.Contains([]string{"Scale", "Eviction", "TokenRequest"}, kind)
}
