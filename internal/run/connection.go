package run

import (
	"context"
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// connection is a cluster and its release records. The zero value is no cluster.
type connection struct {
	client  *cluster.Client
	records *store.Store
	// api is nil where only the records are read.
	api *cluster.API
	// metadata holds what was read for one release.
	metadata *memo.RetryMap[cluster.Address, map[string]any]
}

func (p *Planner) connect(settings cluster.Settings) (connection, error) {
	client, err := p.clients.Get(fmt.Sprintf("%#v", settings), func() (*cluster.Client, error) { return cluster.Connect(settings) })
	if err != nil {
		return connection{}, err
	}
	records, err := store.Open(p.environment.Store, client)
	return connection{client: client, records: records, metadata: &memo.RetryMap[cluster.Address, map[string]any]{}}, err
}

// open reads what the cluster serves, the release's history and the version of Helm, all at once.
func (p *Planner) open(ctx context.Context, target Target, flags simulate.Flags) (connection, simulate.Deployment, error) {
	deployment := simulate.Deployment{Release: target.release(), Flags: flags}
	if err := checkNamespace(target.Namespace); err != nil {
		return connection{}, deployment, err
	}
	c, err := p.connect(target.Cluster)
	if err != nil {
		return c, deployment, err
	}
	err = parallel.All(
		func() (err error) { c.api, err = c.client.API(); return err },
		func() (err error) {
			deployment.History, err = c.records.History(ctx, target.Namespace, target.Name)
			return err
		},
		func() (err error) { deployment.Helm, err = p.loader.Caller(ctx); return err })
	return c, deployment, err
}

func (c connection) context() string {
	if c.client == nil {
		return ""
	}
	return c.client.Context
}

func (c connection) env(target Target, known *secrets.Set) side.Env {
	return side.Env{Namespace: target.Namespace, API: c.api, IncludeTests: target.IncludeTests, Secrets: known}
}

// watched returns the cluster for a prediction, or nil if there is none to ask.
func (c connection) watched(known *secrets.Set) simulate.Cluster {
	if c.api == nil {
		return nil
	}
	return watchedCluster{Client: c.client, connection: c, known: known}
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

// Installed lists the releases in a namespace, or in all if it is empty.
func (p *Planner) Installed(ctx context.Context, target Target) ([]store.Name, error) {
	return deadline.Within(ctx, target.Timeout, func(ctx context.Context) ([]store.Name, error) {
		c, err := p.connect(target.Cluster)
		if err != nil {
			return nil, err
		}
		names, err := c.records.Installed(ctx, target.Namespace)
		foundNone := err == nil && len(names) == 0
		if foundNone && target.Namespace != "" {
			err = c.requireNamespace(ctx, target.Namespace)
		}
		return names, err
	})
}

func (t Target) notFound() error { return &store.NotFoundError{Name: t.Name, Namespace: t.Namespace} }
