package simulate

import (
	"context"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// GoneAPI is an object whose API version Kubernetes removes.
type GoneAPI struct {
	Object *manifest.Object
	admission.Lifecycle
	// Stored says that only the old side has it so.
	Stored bool
	// Now says that it is gone from the Kubernetes that stands for the cluster, and not only from the target.
	Now bool
}

func (p predictor) goneAPIs(ctx context.Context, from, to side.Side) ([]GoneAPI, error) {
	// A cluster has said itself what it serves.
	var now admission.Version
	if p.api == nil && to.KubeVersion != "" {
		now = p.kubernetes
	}
	latest := now
	if text := p.Flags.Admission.TargetKubeVersion; text != "" {
		target, err := admission.ParseVersion(text)
		if err != nil {
			return nil, fmt.Errorf("--target-kube-version: %w", err)
		}
		latest = max(now, target)
	}
	if latest == 0 || p.Removes {
		return nil, nil
	}
	var gone []GoneAPI
	for i, one := range []side.Side{to, from} {
		for _, object := range p.removedIn(ctx, one, latest) {
			lifecycle, stored := admission.LifecycleOf(object.APIVersion, object.Kind), i == 1
			told := slices.ContainsFunc(gone, func(other GoneAPI) bool { return other.Object.ID() == object.ID() })
			// Helm reads a stored hook only to roll back or to uninstall, and a sync has no record to read.
			idle := stored && (object.Hook != nil || p.sync() != nil)
			if !told && !idle {
				gone = append(gone, GoneAPI{Object: object, Lifecycle: lifecycle, Stored: stored, Now: lifecycle.RemovedIn(now)})
			}
		}
	}
	return gone, nil
}

// removedIn returns the objects whose API that Kubernetes no longer serves.
func (p predictor) removedIn(ctx context.Context, one side.Side, kubernetes admission.Version) []*manifest.Object {
	served := func(object *manifest.Object) bool {
		return !admission.LifecycleOf(object.APIVersion, object.Kind).RemovedIn(kubernetes)
	}
	removed := slices.DeleteFunc(slices.Clone(one.Objects), served)
	if len(removed) > 0 && p.api == nil && one.Rendering != nil {
		// With no cluster, Helm's capabilities list old versions and no kinds, so many a chart falls back to an API that
		// it would not use. One that fails to render otherwise is judged as it is.
		if objects, err := one.Rendering.WithAPIs(ctx, p.kubernetes.Capabilities()); err == nil {
			removed = slices.DeleteFunc(objects, served)
		}
	}
	if p.AppliesCRDs {
		removed = append(removed, slices.DeleteFunc(slices.Clone(one.CRDs), served)...)
	}
	return removed
}
