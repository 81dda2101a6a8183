package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// goneAPI is an object whose API version Kubernetes removes.
type goneAPI struct {
	Object *manifest.Object
	admission.Lifecycle
	// Stored says that only the old side has it so.
	Stored bool
	// Now says that it is gone from the Kubernetes that stands for the cluster, and not only from the target.
	Now bool
}

// goneAPIs returns the objects whose API is removed, now or in the Kubernetes that the cluster is to have.
func goneAPIs(ctx context.Context, result simulate.Result) ([]goneAPI, error) {
	// A cluster has said itself what it serves.
	var now admission.Version
	if !result.ClusterAsked && result.To.KubeVersion != "" {
		now = result.Kubernetes
	}
	latest := now
	if text := result.Checks.Admission.TargetKubeVersion; text != "" {
		target, err := admission.ParseVersion(text)
		if err != nil {
			return nil, fmt.Errorf("--target-kube-version: %w", err)
		}
		latest = max(now, target)
	}
	if latest == 0 || result.Removes || len(result.Items) == 0 {
		return nil, nil
	}
	var gone []goneAPI
	for i, one := range []side.Side{result.To, result.From} {
		for _, object := range removedIn(ctx, result, one, latest) {
			lifecycle, stored := admission.LifecycleOf(object.APIVersion, object.Kind), i == 1
			told := slices.ContainsFunc(gone, func(other goneAPI) bool { return other.Object.ID() == object.ID() })
			// Helm reads a stored hook only to roll back or to uninstall.
			neverRead := stored && (object.Hook != nil || result.KeepsNoRecord)
			if !told && !neverRead {
				gone = append(gone, goneAPI{Object: object, Lifecycle: lifecycle, Stored: stored, Now: lifecycle.RemovedIn(now)})
			}
		}
	}
	return gone, nil
}

// removedIn returns the objects of one side whose API that Kubernetes no longer serves.
func removedIn(ctx context.Context, result simulate.Result, one side.Side, kubernetes admission.Version) []*manifest.Object {
	served := func(object *manifest.Object) bool {
		return !admission.LifecycleOf(object.APIVersion, object.Kind).RemovedIn(kubernetes)
	}
	removed := slices.DeleteFunc(slices.Clone(one.Objects), served)
	if len(removed) > 0 && one.Guesswork != nil {
		// With no cluster, Helm's capabilities list old versions and no kinds, so many a chart falls back to an API that
		// it would not use. One that fails to render otherwise is judged as it is.
		if objects, err := one.Guesswork.Supposing(ctx, side.Supposition{}); err == nil {
			removed = slices.DeleteFunc(objects, served)
		}
	}
	if result.CRDs.Applies() {
		removed = append(removed, slices.DeleteFunc(slices.Clone(one.CRDs), served)...)
	}
	return removed
}
