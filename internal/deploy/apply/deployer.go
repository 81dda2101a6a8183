package apply

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	sdk "github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Helm is the one inside the deployer, which only renders.
func (Rules) Helm(context.Context, deploy.Caller) (sdk.Version, error) { return sdk.BuiltIn(4), nil }

// Records says that there are none.
func (Rules) Records(merge.Release) (store.Name, bool) { return store.Name{}, false }

// Read returns the live objects that carry the deployer's marks.
func (r Rules) Read(ctx context.Context, in *deploy.Cluster, release merge.Release) (deploy.State, error) {
	tracked, err := in.Tracked(ctx, release.Namespace, r.Tracks)
	return deploy.State{Tracked: tracked}, err
}

// Upgrade is one sync.
func (r Rules) Upgrade(job deploy.Job, from deploy.State, to side.Loaded) (deploy.Upgrade, error) {
	s := r.sync(job, from, PreSync, PostSync)
	if from.Assumed != nil {
		if !from.Assumed.Installed() {
			s.Name = plan.Install
		}
		return from.Assumed.Upgrade(job, s, to)
	}
	// No sync prunes a hook, and the cluster may have a few runs of each.
	old := from.Tracked
	old.Objects = slices.DeleteFunc(to.Sync.Arranged(slices.Clone(old.Objects)), func(object *manifest.Object) bool { return object.Hook != nil })
	if len(old.Objects) == 0 {
		s.Name = plan.Install
	}
	to.Unchecked = slices.Concat(to.Unchecked, old.Unchecked)
	env := job.RenderEnv()
	release := side.Release{Name: job.Release.Name, Pending: job.Pending, BuiltInAPIs: to.BuiltInAPIs(env)}
	return deploy.Upgrade{Procedure: s, Pending: job.Pending, Old: deploy.Known(old), New: deploy.Render{Loaded: to, Release: release, Env: env}}, nil
}

// Remove is what the deployer does when the Kustomization or the Application leaves its repository.
func (r Rules) Remove(job deploy.Job, from deploy.State) (deploy.Procedure, side.Side, error) {
	s := r.sync(job, from, "pre-delete", "post-delete")
	s.Name, s.Command, s.Verb = plan.Uninstall, "deletion", "deletion"
	s.RendersChart, s.Removes, s.ChangesRecord = false, true, true
	if from.Assumed != nil {
		return s, from.Assumed.Side, nil
	}
	return s, from.Tracked, nil
}

func (r Rules) sync(job deploy.Job, from deploy.State, events ...string) sync {
	s := sync{rules: r, Operation: deploy.Operation{
		Traits:  deploy.Traits{Deployer: r.Deployer, Writer: r.Deployer, Entry: r.Entry, KeepsNoRecord: true, Retries: true, Settings: r.Settings},
		Release: job.Release, Name: plan.Upgrade, Command: "sync", Verb: "sync", Old: deploy.OldInDoubt, RendersChart: true, Offline: from.Assumed != nil,
		MayCreateNamespace: r.CreateNamespace, HasPlaceholders: r.HasPlaceholders,
	}}
	if !job.Flags.NoHooks {
		s.Events = events
	}
	return s
}
