package deployed

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Sync applies plain objects and keeps no record, as a Kustomization of Flux and an Application of Argo CD do.
type Sync struct {
	// Rules have their Sync set.
	Rules deploy.Rules
}

// Helm is the one inside the deployer.
func (Sync) Helm(context.Context, Caller) (helm.Version, error) { return helm.BuiltIn(4), nil }

// Records says that there are none.
func (Sync) Records(merge.Release) (store.Name, bool) { return store.Name{}, false }

// Read returns the live objects that carry the deployer's marks.
func (s Sync) Read(ctx context.Context, in *Cluster, release merge.Release) (State, error) {
	tracked, err := in.tracked(ctx, s.Rules, release.Namespace)
	return State{tracked: tracked}, err
}

// Upgrade is one sync.
func (s Sync) Upgrade(job Job, from State, to side.Loaded) (Upgrade, error) {
	if from.Assumed != nil {
		return from.Assumed.upgrade(job, &s.Rules, to)
	}
	// No sync prunes a hook, and the cluster may have a few runs of each.
	old := from.tracked
	old.Objects = slices.DeleteFunc(to.Sync.Arranged(slices.Clone(old.Objects)), func(object *manifest.Object) bool { return object.Hook != nil })
	operation, err := simulate.Upgrade(s.deployment(job))
	if len(old.Objects) == 0 {
		operation.Name = plan.Install
	}
	to.Unchecked = slices.Concat(to.Unchecked, old.Unchecked)
	env := job.RenderEnv()
	release := side.Release{Name: job.Release.Name, Pending: job.Pending, BuiltInAPIs: builtInAPIs(to, env)}
	return Upgrade{Operation: operation, Pending: job.Pending, Old: known(old), New: Render{Loaded: to, Release: release, Env: env}}, err
}

// Remove is what the deployer does when the Kustomization or the Application is deleted.
func (s Sync) Remove(job Job, from State) (simulate.Operation, side.Side, error) {
	if from.Assumed != nil {
		return from.Assumed.remove(job, &s.Rules)
	}
	return simulate.Uninstall(s.deployment(job)), from.tracked, nil
}

// deployment has no Helm, as that only renders.
func (s Sync) deployment(job Job) simulate.Deployment {
	return simulate.Deployment{Release: job.Release, Flags: job.Flags, Deployer: &s.Rules}
}
