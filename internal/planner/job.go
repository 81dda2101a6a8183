package planner

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/internal/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/memo"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/internal/secrets"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// job carries one release through the pipeline. Commands other than upgrade use a part of it.
type job struct {
	Upgrade
	planner *Planner
	secrets *secrets.Set
	facts   check.Facts

	// These are nil without a cluster.
	client  *cluster.Client
	records *store.Store
	api     *cluster.API

	chart  *helm.Chart
	values map[string]any
	// request is the render that was made; lookups served it.
	request helm.Request
	lookups *cluster.Lookups

	// stored and desired each hold a manifest's objects, then its hooks.
	stored, desired []*manifest.Object
	crds            []*manifest.Object
	// pending definitions reach the cluster before Helm reads the release's objects, and late ones do not.
	pending, late crd.Set
	// brought holds those that this release gives to the others of a batch.
	brought crd.Set
	// everyCRD, and the live definitions that it names, are read while the chart renders.
	everyCRD []*manifest.Object
	metadata *memo.Map[cluster.Address, map[string]any]
}

func (p *Planner) newJob(upgrade Upgrade, operation plan.Operation) *job {
	j := &job{Upgrade: upgrade, planner: p, secrets: &secrets.Set{}, metadata: &memo.Map[cluster.Address, map[string]any]{}}
	j.secrets.Add(upgrade.Source.Password, upgrade.Cluster.Token)
	j.facts = check.Facts{
		Release: merge.Release{Namespace: j.Namespace, Name: j.Name}, Operation: operation, KubeContext: j.Cluster.Context, Source: j.Source,
		Secrets: j.secrets, Excess: func() (int, error) { return 0, nil },
		Flags: check.Flags{
			Install: j.Install, ThreeWay: j.ThreeWay, TakeOwnership: j.TakeOwnership, DisableValidation: j.DisableValidation,
			ResetValues: j.Render.ResetValues, SkipCRDs: j.SkipCRDs, HideValues: len(j.Diff.Mask) > 0,
		},
	}
	return j
}

// open connects to the cluster, and reads what it serves and, meanwhile, the release's history.
func (j *job) open(ctx context.Context) (err error) {
	if j.client, j.records, err = j.planner.connect(j.Cluster); err != nil {
		return err
	}
	j.facts.StoreResource = j.records.Resource
	return together(
		func() (err error) { j.api, err = j.client.API(); return err },
		func() (err error) { j.facts.History, err = j.records.History(ctx, j.Namespace, j.Name); return err })
}

func (j *job) unchecked(message, fix string) {
	j.facts.Unchecked = append(j.facts.Unchecked, check.Unchecked{Message: message, Fix: fix})
}

// openInstalled returns the latest revision of a release that is not uninstalled.
func (j *job) openInstalled(ctx context.Context) (*helm.Release, error) {
	err := together(
		func() error { return j.open(ctx) },
		func() (err error) { j.facts.Helm, err = j.planner.helmVersion(ctx); return err })
	if err == nil && j.facts.History.Baseline() == nil {
		err = &store.NotFoundError{Name: j.Name, Namespace: j.Namespace}
	}
	return j.facts.History.Last, err
}
