package run

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/deploy/deployed"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// connection is a cluster and its release records. The zero value is no cluster.
type connection struct {
	*deployed.Cluster
	// api is nil where only the records are read.
	api *cluster.API
	// metadata holds what was read for one release.
	metadata *memo.RetryMap[cluster.Address, map[string]any]
}

func (p *Planner) connect(settings cluster.Settings) (connection, error) {
	connected, err := p.tools.Clusters.Connect(settings)
	return connection{Cluster: connected, metadata: &memo.RetryMap[cluster.Address, map[string]any]{}}, err
}

func (c connection) context() string {
	if c.Cluster == nil {
		return ""
	}
	return c.Client.Context
}

// asFarAs returns the connection for a command that reads the records whatever its --dry-run.
func (c connection) asFarAs(mode simulate.DryRun) connection {
	if mode == simulate.DryRunClient {
		c.api = nil
	}
	return c
}

// watched returns the cluster for a prediction, or nil if there is none to ask.
func (c connection) watched(known *secrets.Set) simulate.Cluster {
	if c.api == nil {
		return nil
	}
	return watchedCluster{Client: c.Client, connection: c, known: known}
}

// watchedCluster learns the value of each Secret that is read.
type watchedCluster struct {
	*cluster.Client
	connection connection
	known      *secrets.Set
}

func (w watchedCluster) GetMetadata(ctx context.Context, at cluster.Address) (map[string]any, error) {
	return w.connection.getMetadata(ctx, at)
}

func (w watchedCluster) Get(ctx context.Context, at cluster.Address) (map[string]any, error) {
	object, err := w.Client.Get(ctx, at)
	if object["kind"] == "Secret" {
		w.known.AddObject(object)
	}
	return object, err
}

// prefetchCRDs reads the metadata of the live definitions of a chart's crds/, which the prediction of an upgrade will
// ask for. The server is slow to serve large ones, and idle while the chart renders. A failure comes up again if it matters.
func (c connection) prefetchCRDs(ctx context.Context, render deployed.Render) {
	if c.api == nil || render.Release.History.Baseline() == nil {
		return
	}
	_, _ = parallel.Map(ctx, render.Loaded.EveryCRD(render.Env), func(ctx context.Context, object *manifest.Object) (map[string]any, error) {
		resource, served := c.api.Resource(object.APIVersion, object.Kind)
		if !served || !crd.Is(object) || object.Name == "" {
			return nil, nil
		}
		return c.getMetadata(ctx, cluster.Address{Resource: resource, Name: object.Name})
	})
}

func (c connection) getMetadata(ctx context.Context, at cluster.Address) (map[string]any, error) {
	return c.metadata.Get(ctx, at, func() (map[string]any, error) { return c.Client.GetMetadata(ctx, at) })
}
