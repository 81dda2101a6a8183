// Package planner runs the pipeline from facts to a plan, for one release or for a batch.
package planner

import (
	"context"
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/deadline"
	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/internal/helm/store"
	v3 "github.com/helm-diff2/helm-diff2/internal/helm/v3"
	v4 "github.com/helm-diff2/helm-diff2/internal/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/memo"
)

// Environment is what all releases of a run share.
type Environment struct {
	// HelmBinary is the calling Helm, if any. CacheDir may be empty.
	HelmBinary, CacheDir string
	Repositories         helm.Settings
	Store                store.Settings
}

// Planner makes plans. Connections, discovery and charts are shared among them. It is safe for concurrent use.
type Planner struct {
	environment Environment
	workdir     helm.Workdir
	caller      memo.Map[string, helm.Version]
	sdks        memo.Map[uint64, helm.SDK]
	clients     memo.Map[string, *cluster.Client]
	charts      memo.Map[helm.Source, *helm.Chart]
	definitions memo.Map[string, crd.Set]
}

// New returns a planner. It does nothing until it is asked for a plan.
func New(environment Environment) *Planner { return &Planner{environment: environment} }

func (p *Planner) helmVersion(ctx context.Context) (helm.Version, error) {
	return p.caller.Get(p.environment.HelmBinary, func() (helm.Version, error) {
		return helm.Caller(ctx, p.environment.HelmBinary, p.environment.CacheDir)
	})
}

func (p *Planner) sdk(version helm.Version) helm.SDK {
	sdk, _ := p.sdks.Get(version.Major(), func() (helm.SDK, error) {
		if version.Major() == 3 {
			return v3.New(p.environment.Repositories), nil
		}
		return v4.New(p.environment.Repositories), nil
	})
	return sdk
}

func (p *Planner) chart(version helm.Version, source helm.Source) (*helm.Chart, error) {
	return p.charts.Get(source, func() (*helm.Chart, error) {
		chart, err := helm.Load(p.sdk(version), source)
		if err != nil {
			return nil, fmt.Errorf("cannot load the chart %s: %w", source.Chart, err)
		}
		return chart, nil
	})
}

func (p *Planner) connect(settings cluster.Settings) (*cluster.Client, *store.Store, error) {
	client, err := p.clients.Get(fmt.Sprintf("%#v", settings), func() (*cluster.Client, error) { return cluster.Connect(settings) })
	if err != nil {
		return nil, nil, err
	}
	records, err := store.Open(p.environment.Store, client)
	return client, records, err
}

// Installed lists the releases in a namespace, or in all if it is empty.
func (p *Planner) Installed(ctx context.Context, target Target) ([]store.Name, error) {
	return deadline.Within(ctx, target.Timeout, func(ctx context.Context) ([]store.Name, error) {
		_, records, err := p.connect(target.Cluster)
		if err != nil {
			return nil, err
		}
		return records.Installed(ctx, target.Namespace)
	})
}
