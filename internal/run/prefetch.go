package run

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// prefetch reads the metadata of the live definitions of a chart's crds/, which the prediction will ask for. The
// server is slow to serve large ones, and idle while the chart renders. A failure comes up again if it matters.
func (c connection) prefetch(ctx context.Context, folder []*manifest.Object) {
	_, _ = parallel.Map(ctx, folder, func(ctx context.Context, object *manifest.Object) (map[string]any, error) {
		resource, served := c.api.Resource(object.APIVersion, object.Kind)
		if !served || !crd.Is(object) || object.Name == "" {
			return nil, nil
		}
		return c.getMetadata(ctx, cluster.Address{Resource: resource, Name: object.Name})
	})
}

func (c connection) getMetadata(ctx context.Context, at cluster.Address) (map[string]any, error) {
	return c.metadata.Get(ctx, at, func() (map[string]any, error) { return c.client.GetMetadata(ctx, at) })
}
