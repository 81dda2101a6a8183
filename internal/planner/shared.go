package planner

import (
	"context"
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/internal/helm/store"
	v3 "github.com/helm-diff2/helm-diff2/internal/helm/v3"
	v4 "github.com/helm-diff2/helm-diff2/internal/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/memo"
	"github.com/helm-diff2/helm-diff2/internal/secrets"
	"github.com/helm-diff2/helm-diff2/internal/side"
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
	caller      memo.RetryMap[string, helm.Version]
	sdks        memo.Map[uint64, helm.SDK]
	clients     memo.Map[string, *cluster.Client]
	charts      memo.Map[helm.Source, *helm.Chart]
	definitions memo.Map[string, crd.Set]
}

// New returns a planner. It does nothing until it is asked for a plan.
func New(environment Environment) *Planner { return &Planner{environment: environment} }

func (p *Planner) helmVersion(ctx context.Context) (helm.Version, error) {
	return p.caller.Get(ctx, p.environment.HelmBinary, func() (helm.Version, error) {
		return helm.Caller(ctx, p.environment.HelmBinary, p.environment.CacheDir)
	})
}

// SDK returns the SDK of one of Helm's major versions.
func (p *Planner) SDK(major uint64) helm.SDK {
	sdk, _ := p.sdks.Get(major, func() (helm.SDK, error) {
		if major == 3 {
			return v3.New(p.environment.Repositories), nil
		}
		return v4.New(p.environment.Repositories), nil
	})
	return sdk
}

func (p *Planner) chart(version helm.Version, source helm.Source) (*helm.Chart, error) {
	return p.charts.Get(source, func() (*helm.Chart, error) {
		chart, err := helm.Load(p.SDK(version.Major()), source)
		if err != nil {
			return nil, fmt.Errorf("cannot load the chart %s: %w", source.Chart, err)
		}
		return chart, nil
	})
}

func (p *Planner) values(version helm.Version, given helm.Values, known *secrets.Set) (map[string]any, error) {
	values, err := given.Merge(p.SDK(version.Major()).Values)
	known.AddCredentials(values)
	return values, err
}

// definitionsFrom reads --crds-from. What a chart renders depends on the capabilities, so they are part of its key.
func (p *Planner) definitionsFrom(paths []string, capabilities helm.Capabilities) (crd.Set, error) {
	var all crd.Set
	for _, path := range paths {
		key := path
		if crd.IsChart(path) {
			key = fmt.Sprint(path, capabilities)
		}
		definitions, err := p.definitions.Get(key, func() (crd.Set, error) {
			load := func() (*helm.Chart, error) { return p.chart(capabilities.Helm, helm.Source{Chart: path}) }
			return side.DefinitionsIn(path, load, capabilities)
		})
		if err != nil {
			return nil, fmt.Errorf("cannot read the CRDs in %s: %w", path, err)
		}
		all = append(all, definitions...)
	}
	return all, nil
}
