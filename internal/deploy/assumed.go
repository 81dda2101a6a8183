package deploy

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Assumed is what is taken to be deployed under --base: the release as an earlier commit renders it.
type Assumed struct {
	// By has deployed it, as Release. It is nil if the commit has no such release.
	By      Deployer
	Release merge.Release
	// Side is the zero value if the commit has no such release, or if that does not render.
	Side side.Side
	// CRDs are those that the commit's releases have put into the cluster.
	CRDs crd.Set
	// Pins give the new side the random and clock values of the old one.
	Pins *helm.Pins
}

// OfflineLookup is what a template's lookup reads under --base.
func OfflineLookup() side.Lookup {
	return side.Lookup{Cure: "To let it read a cluster, plan the upgrade against that."}
}

// Installed reports whether there is a release to upgrade.
func (a *Assumed) Installed() bool { return a.Side.Chart != nil }

// History has the side as the one revision that is deployed.
func (a *Assumed) History() store.History {
	deployed := &helm.Release{
		Name: a.Release.Name, Namespace: a.Release.Namespace, Status: "deployed", Values: a.Side.Values, Defaults: a.Side.Defaults.Values,
	}
	if a.Installed() {
		deployed.Chart = *a.Side.Chart
	}
	deployed.Chart.Revision = 1
	return store.History{Last: deployed, Deployed: deployed, Revisions: 1, Resource: "secrets"}
}

// Upgrade returns the way to the sides of a procedure that starts from here.
func (a *Assumed) Upgrade(job Job, procedure Procedure, to side.Loaded) (u Upgrade, err error) {
	release := side.Release{Name: job.Release.Name, Pins: a.Pins, Lookup: OfflineLookup(), History: store.History{Resource: "secrets"}}
	if a.Installed() {
		release.History, release.Lookup.Deployed = a.History(), a.Side.Objects
		release.Stored = func() []*manifest.Object { return a.Side.Objects }
	}
	u = Upgrade{Procedure: procedure, Pending: job.Pending, Old: Known(a.Side), New: Render{Loaded: to, Release: release, Env: job.RenderEnv()}}
	if !a.Installed() && procedure.Outline().CRDs.Applies() {
		if u, err = u.InstallingCRDs(); err != nil {
			return Upgrade{}, err
		}
	}
	u.New.Release.Pending = slices.Concat(a.CRDs, u.Pending)
	u.New = Unrecorded(to, u.New.Release, u.New.Env)
	return u, nil
}
