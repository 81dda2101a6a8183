package side

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Definitions returns the CRDs that the side holds, in crds/ and among its objects.
func (s Side) Definitions() crd.Set {
	return slices.Concat(crd.Among(s.CRDs, crd.CRDsFolder, "the chart's crds/"), crd.Among(s.Objects, crd.Templates, "this release"))
}

// Scoped returns the side with its identities final: an object has no namespace if the cluster, which may
// be nil, lacks its kind and one of the definitions makes that cluster-scoped.
func (s Side) Scoped(api *cluster.API, definitions crd.Set) Side {
	s.Objects = slices.Clone(s.Objects)
	for i, object := range s.Objects {
		if object.Namespace != "" && clusterScoped(object, api, definitions) {
			scoped := *object
			scoped.Namespace = ""
			s.Objects[i] = &scoped
		}
	}
	return s
}

func clusterScoped(object *manifest.Object, api *cluster.API, definitions crd.Set) bool {
	if api != nil {
		if _, served := api.AnyVersion(object.Group(), object.Kind); served {
			return false
		}
	}
	return definitions.ClusterScoped(object.Group(), object.Kind)
}
