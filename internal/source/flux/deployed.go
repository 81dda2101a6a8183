package flux

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/helm-diff2/helm-diff2/internal/deployer"
	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
)

// snapshot is one release that a HelmRelease has made, as its status tells.
type snapshot struct{ Name, Namespace, ChartVersion string }

func latestOf(live *object) snapshot {
	var whole struct{ Status struct{ History []snapshot } }
	if json.Unmarshal(live.encoded, &whole) != nil || len(whole.Status.History) == 0 {
		return snapshot{}
	}
	return whole.Status.History[0]
}

// previous returns what the cluster's HelmRelease of this name has deployed, or nil.
func (r *reading) previous(ctx context.Context, k key) (*deployer.Previous, error) {
	live, err := r.inCluster(ctx, k)
	if live == nil {
		return nil, err
	}
	spec, err := specOf[releaseSpec](live)
	latest, release := latestOf(live), *releaseRules(live, spec).Release
	release.StorageNamespace = cmp.Or(fieldpath.Get[string](live.fields, "status", "storageNamespace"), release.StorageNamespace)
	return &deployer.Previous{
		Name: cmp.Or(latest.Name, releaseName(k.name, spec)), Namespace: cmp.Or(latest.Namespace, spec.TargetNamespace, k.namespace), Release: release,
	}, err
}
