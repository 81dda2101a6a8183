package deploy

import (
	"context"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// Deployer is what deploys one release, with its settings for that: Helm's command line, Flux or Argo CD.
type Deployer interface {
	// Helm returns the version that renders its charts.
	Helm(ctx context.Context, caller Caller) (helm.Version, error)
	// Records names the Helm release whose records tell what is deployed, if it keeps any.
	Records(release merge.Release) (name store.Name, kept bool)
	// Read returns what it has deployed in a cluster.
	Read(ctx context.Context, in *Cluster, release merge.Release) (State, error)
	// Upgrade returns what it does to get from that state to what is loaded. That is an install if nothing is deployed.
	Upgrade(job Job, from State, to side.Loaded) (Upgrade, error)
	// Remove returns what it does to a release that is to go, and the side that it starts from.
	Remove(job Job, from State) (Procedure, side.Side, error)
}

// Caller returns the version of the Helm that has called the plugin.
type Caller func(context.Context) (helm.Version, error)

// Job is the release that a deployer is asked about, and the user's word on it.
type Job struct {
	Release merge.Release
	Flags   Flags
	// Helm is the deployer's.
	Helm helm.Version
	// Env says where the objects live. It leaves open how they are rendered.
	Env side.Env
	// Pending holds the CRDs that others put into the cluster first.
	Pending crd.Set
}

// RenderEnv returns Env with the Helm and the flags of the job.
func (j Job) RenderEnv() side.Env {
	env := j.Env
	env.Helm, env.NoHooks, env.IncludeCRDs = j.Helm, j.Flags.NoHooks, j.Flags.IncludeCRDs
	return env
}

// State is what is deployed of one release. In the zero value, nothing is.
type State struct {
	// History is that of a Helm release, and Client is what its templates may look up.
	History store.History
	Client  *cluster.Client
	// Unfinished holds the revisions that have failed since the last deployed one, the latest first.
	Unfinished []*helm.Release
	// Tracked holds the live objects of a deployer that keeps no record.
	Tracked side.Side
	// Assumed is set where no cluster is asked, and a render stands for what is deployed.
	Assumed *Assumed
}

// Upgrade is a procedure, and the way to its two sides.
type Upgrade struct {
	Procedure Procedure
	// Pending holds the CRDs that reach the cluster before the objects: the job's, and the chart's own.
	Pending crd.Set
	// Old returns the side that the deployer starts from, and the one that was last deployed if that is another.
	// It may be called while New renders.
	Old func() (from, lastDeployed side.Side, err error)
	New Render
	// Informed is set by a deployer that looks at the live objects of the new side before it decides. What it returns takes the
	// place of Procedure.
	Informed func(context.Context, side.Side) (Procedure, error)
}

// InstallingCRDs returns the upgrade with the chart's crds/ as something that is written before the chart is rendered.
func (u Upgrade) InstallingCRDs() (Upgrade, error) {
	loaded, env := u.New.Loaded, u.New.Env
	folder, err := side.CRDsToInstall(loaded.Chart, loaded.Merged, env)
	if err != nil {
		return Upgrade{}, fmt.Errorf("cannot read the crds/ of the chart %s: %w", loaded.Source.Chart, err)
	}
	u.Pending = slices.Concat(u.Pending, u.Procedure.Outline().InstalledDefinitions(folder.Objects, env.API))
	u.New.Release.InstalledCRDs, u.New.Release.Pending = folder, u.Pending
	return u, nil
}

// Known is the Old of an upgrade whose old side is at hand.
func Known(from side.Side) func() (_, _ side.Side, _ error) {
	return func() (_, _ side.Side, _ error) { return from, side.Side{}, nil }
}
