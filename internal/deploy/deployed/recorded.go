package deployed

import (
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// recordedUpgrade is that of a deployer which runs Helm, from the revision that the release's records hold.
func recordedUpgrade(job Job, deployment simulate.Deployment, lookup side.Lookup, to side.Loaded) (Upgrade, error) {
	operation, err := simulate.Upgrade(deployment)
	if err != nil {
		return Upgrade{}, err
	}
	history, env := deployment.History, job.RenderEnv()
	env.NoHooks = operation.Flags.NoHooks
	storedEnv := env
	if deployment.Previous != nil {
		storedEnv.Namespace = deployment.Previous.Namespace
	}
	stored := sync.OnceValues(func() (side.Side, error) { return side.Stored(history.Baseline(), storedEnv) })
	release := side.Release{Name: job.Release.Name, History: history, Lookup: lookup, Pending: job.Pending}
	release.Stored = func() []*manifest.Object {
		from, _ := stored() // Old tells of an error.
		return from.Objects
	}
	u := Upgrade{Operation: operation, Pending: job.Pending, New: Render{Loaded: to, Release: release, Env: env}}
	u.Old = func() (from, lastDeployed side.Side, err error) {
		from, err = stored()
		comparesCRDs := env.IncludeCRDs && history.Baseline() != nil && history.Deployed != nil
		if err == nil && comparesCRDs {
			from, err = from.WithStoredCRDs(history.Deployed, env)
		}
		if err == nil {
			lastDeployed, err = side.Stored(history.Superseded, env)
		}
		return from, lastDeployed, err
	}
	if operation.AppliesCRDs && env.API != nil {
		return u.installingCRDs()
	}
	return u, nil
}

// lookup says what a template's lookup reads. It is real, as in the upgrade; but it lets a chart read Secrets,
// so under Helm 3 the jobs that were written for helm-diff keep what they had.
func lookup(job Job, from State, asHelmDiff bool) side.Lookup {
	underHelm3 := job.Helm.Major() == 3
	asInHelmDiff := underHelm3 && asHelmDiff
	switch {
	case job.Flags.DryRun == simulate.DryRunServer:
		return side.Lookup{Cluster: from.client}
	case job.Flags.DryRun != simulate.DryRunDefault || asInHelmDiff:
		return side.Lookup{Cure: "To let it read the cluster, pass --dry-run=server"}
	}
	return side.Lookup{Cluster: from.client, ForbiddenIsEmpty: underHelm3 && !job.Flags.CheckPermissions}
}
