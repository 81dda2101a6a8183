package deployed

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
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

func (a *Assumed) installed() bool { return a.Side.Chart != nil }

// history has the side as the one revision that is deployed.
func (a *Assumed) history() store.History {
	deployed := &helm.Release{
		Name: a.Release.Name, Namespace: a.Release.Namespace, Status: "deployed", Values: a.Side.Values, Defaults: a.Side.Defaults.Values,
	}
	if a.installed() {
		deployed.Chart = *a.Side.Chart
	}
	deployed.Chart.Revision = 1
	return store.History{Last: deployed, Deployed: deployed, Revisions: 1, Resource: "secrets"}
}

// rules are nil unless Flux or Argo CD has deployed it.
func (a *Assumed) rules() *deploy.Rules {
	switch by := a.By.(type) {
	case HelmRelease:
		return &by.Rules
	case Sync:
		return &by.Rules
	}
	return nil
}

// previous is nil unless a HelmRelease has deployed it.
func (a *Assumed) previous() *deploy.Previous {
	by, isHelmRelease := a.By.(HelmRelease)
	if !isHelmRelease {
		return nil
	}
	return &deploy.Previous{Namespace: a.Release.Namespace, Name: a.Release.Name, Release: *by.Rules.Release}
}

// upgrade is that of any deployer from an assumed state. rules are nil for Helm's command line.
func (a *Assumed) upgrade(job Job, rules *deploy.Rules, to side.Loaded) (u Upgrade, err error) {
	deployment := job.deployment(store.History{}, rules)
	deployment.Previous = a.previous()
	u = Upgrade{Operation: simulate.Offline(deployment, a.installed()), Pending: job.Pending, Old: known(a.Side)}
	u.Operation.Name, u.Operation.ChangesRecord = plan.Install, false
	release := side.Release{Name: job.Release.Name, Pins: a.Pins, Lookup: OfflineLookup(), History: store.History{Resource: "secrets"}}
	if a.installed() {
		u.Operation.Name, u.Operation.ChangesRecord = plan.Upgrade, ciphertext(a.rules()) != ciphertext(rules)
		release.History, release.Lookup.Deployed = a.history(), a.Side.Objects
		release.Stored = func() []*manifest.Object { return a.Side.Objects }
	}
	u.New = Render{Loaded: to, Release: release, Env: job.RenderEnv()}
	if !a.installed() && u.Operation.AppliesCRDs {
		if u, err = u.installingCRDs(); err != nil {
			return Upgrade{}, err
		}
	}
	u.New.Release.Pending = slices.Concat(a.CRDs, u.Pending)
	u.New = Unrecorded(to, u.New.Release, u.New.Env)
	return u, nil
}

func ciphertext(rules *deploy.Rules) string {
	if rules == nil {
		return ""
	}
	return rules.Ciphertext
}

// remove is that of any deployer from an assumed state.
func (a *Assumed) remove(job Job, rules *deploy.Rules) (simulate.Operation, side.Side, error) {
	deployment := job.deployment(a.history(), rules)
	deployment.Previous = a.previous()
	operation := simulate.Uninstall(deployment)
	operation.Offline = true
	return operation, a.Side, nil
}
