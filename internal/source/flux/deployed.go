package flux

import (
	"cmp"
	"context"
	"encoding/json"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// snapshot is one release that a HelmRelease has made, as its status tells.
type snapshot struct{ Name, Namespace string }

func latestOf(live *object) snapshot {
	var whole struct{ Status struct{ History []snapshot } }
	if json.Unmarshal(live.encoded, &whole) != nil || len(whole.Status.History) == 0 {
		return snapshot{}
	}
	return whole.Status.History[0]
}

// previous returns what the cluster's HelmRelease of this name has deployed, or nil.
func (v *view) previous(ctx context.Context, k key) (*byflux.Previous, error) {
	live, err := v.inCluster(ctx, k)
	if apierrors.IsForbidden(err) {
		v.uncheck("Plan with the right to get HelmReleases.", "A new name or namespace of the release would not be noticed: %v.", err)
		return nil, nil
	}
	if live == nil {
		return nil, err
	}
	return deployedBy(live), nil
}

func deployedBy(live *object) *byflux.Previous {
	spec, _ := specOf[releaseSpec](live) // The API server has checked it.
	latest := latestOf(live)
	made := releaseRules(live, spec, controller{}).Made(merge.Release{
		Name: cmp.Or(latest.Name, releaseName(live.name, spec)), Namespace: cmp.Or(latest.Namespace, spec.TargetNamespace, live.namespace),
	})
	made.StorageNamespace = cmp.Or(fieldpath.Get[string](live.fields, "status", "storageNamespace"), made.StorageNamespace)
	return made
}
