package helm

import (
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Recorded is a release as its records in a cluster have it.
type Recorded struct {
	deploy.State
	// Namespace is where its objects are now.
	Namespace string
	// AsHelmDiff says that the plan stands in for helm-diff's.
	AsHelmDiff bool
}

// Upgrade returns the way to the sides of a procedure that runs Helm on the release.
func (r Recorded) Upgrade(job deploy.Job, procedure deploy.Procedure, to side.Loaded) (deploy.Upgrade, error) {
	history, env, operation := r.History, job.RenderEnv(), procedure.Outline()
	env.NoHooks = len(operation.Events) == 0
	storedEnv := env
	storedEnv.Namespace = r.Namespace
	stored := sync.OnceValues(func() (side.Side, error) { return side.Stored(history.Baseline(), storedEnv) })
	release := side.Release{Name: job.Release.Name, History: history, Lookup: r.lookup(job), Pending: job.Pending}
	release.Stored = func() []*manifest.Object {
		from, _ := stored() // Old tells of an error.
		return from.Objects
	}
	procedure, err := r.Following(procedure, storedEnv)
	if err != nil {
		return deploy.Upgrade{}, err
	}
	u := deploy.Upgrade{Procedure: procedure, Pending: job.Pending, New: deploy.Render{Loaded: to, Release: release, Env: env}}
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
	if operation.CRDs.Applies() && env.API != nil {
		return u.InstallingCRDs()
	}
	return u, nil
}

// lookup says what a template's lookup reads. It is real, as in the upgrade; but it lets a chart read Secrets,
// so under Helm 3 the jobs that were written for helm-diff keep what they had.
func (r Recorded) lookup(job deploy.Job) side.Lookup {
	underHelm3 := job.Helm.Major() == 3
	asInHelmDiff := underHelm3 && r.AsHelmDiff
	switch {
	case job.Flags.DryRun == deploy.DryRunServer:
		return side.Lookup{Cluster: r.Client}
	case job.Flags.DryRun != deploy.DryRunDefault || asInHelmDiff:
		return side.Lookup{Cure: "To let it read the cluster, pass --dry-run=server"}
	}
	return side.Lookup{Cluster: r.Client, ForbiddenIsEmpty: underHelm3 && !job.Flags.CheckPermissions}
}
