package argocd

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Helm is the one inside Argo CD, which only renders.
func (Application) Helm(context.Context, deploy.Caller) (helm.Version, error) {
	return helm.BuiltIn(4), nil
}

// Records says that there are none.
func (Application) Records(merge.Release) (store.Name, bool) { return store.Name{}, false }

// Read returns the heads of the live objects that the Application tracks.
func (a Application) Read(ctx context.Context, in *deploy.Cluster, release merge.Release) (deploy.State, error) {
	tracked, err := in.Tracked(ctx, release.Namespace, a.Tracking.Tracks)
	return deploy.State{Tracked: tracked, Client: in.Client}, err
}

// Upgrade is the sync that the commit starts, if it starts one.
func (a Application) Upgrade(job deploy.Job, from deploy.State, to side.Loaded) (deploy.Upgrade, error) {
	s := a.sync(job, from, preSync, duringSync, postSync)
	if from.Assumed != nil {
		if !from.Assumed.Installed() {
			s.Name = plan.Install
		}
		s.earlier, _ = from.Assumed.By.(Application)
		upgrade, err := from.Assumed.Upgrade(job, s, to)
		// Argo CD renders each commit anew, and its lookup finds nothing, so no random value of the base lasts.
		upgrade.New.Release.Pins = helm.NewPins()
		return upgrade, err
	}
	old := from.Tracked
	old.Objects = Arrange(old.Objects)
	if !slices.ContainsFunc(old.Objects, func(object *manifest.Object) bool { return object.Hook == nil }) {
		s.Name = plan.Install
	}
	to.Unchecked = slices.Concat(to.Unchecked, old.Unchecked)
	env := job.RenderEnv()
	release := side.Release{Name: job.Release.Name, Pending: job.Pending, BuiltInAPIs: to.BuiltInAPIs(env)}
	upgrade := deploy.Upgrade{Procedure: s, Pending: job.Pending, Old: deploy.Known(old), New: deploy.Render{Loaded: to, Release: release, Env: env}}
	if from.Client != nil {
		upgrade.Informed = func(ctx context.Context, rendered side.Side) (_ deploy.Procedure, err error) {
			s.observed, err = a.observe(ctx, from.Client, rendered.Objects)
			return s, err
		}
	}
	return upgrade, nil
}

// Remove is what Argo CD does when the Application is deleted.
func (a Application) Remove(job deploy.Job, from deploy.State) (deploy.Procedure, side.Side, error) {
	r := removal{a.sync(job, from, preDelete, postDelete)}
	r.Name, r.Command, r.Verb = plan.Uninstall, "deletion", "deletion"
	r.RendersChart, r.Removes, r.ChangesRecord = false, true, true
	if from.Assumed != nil {
		return r, from.Assumed.Side, nil
	}
	return r, from.Tracked, nil
}

func (a Application) sync(job deploy.Job, from deploy.State, events ...string) syncing {
	s := syncing{app: a, Operation: deploy.Operation{
		Traits: deploy.Traits{
			Deployer: "Argo CD", Writer: "Argo CD", Entry: "Application", KeepsNoRecord: true, Retries: true,
			Settings: deploy.Settings{Replace: "the option Replace=true", ServerSide: "the sync option ServerSideApply=true"},
		},
		Release: job.Release, Name: plan.Upgrade, Command: "sync", Verb: "sync", Old: deploy.OldInDoubt, RendersChart: true, Offline: from.Assumed != nil,
		MayCreateNamespace: a.has("CreateNamespace=true"), HasPlaceholders: a.HasPlaceholders,
	}}
	if !job.Flags.NoHooks {
		s.Events = events
	}
	return s
}
