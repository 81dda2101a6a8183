package flux

import (
	"cmp"
	"context"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	sdk "github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// Helm is the one inside Flux.
func (HelmRelease) Helm(context.Context, deploy.Caller) (sdk.Version, error) {
	return sdk.BuiltIn(4), nil
}

// Records may have another name or place than the release is to have.
func (r HelmRelease) Records(release merge.Release) (store.Name, bool) {
	at := cmp.Or(r.Live, r.Made(release))
	return store.Name{Namespace: cmp.Or(at.StorageNamespace, at.Namespace), Name: at.Name}, true
}

// Made returns what the HelmRelease makes once it has been deployed as this release.
func (r HelmRelease) Made(release merge.Release) *Previous {
	return &Previous{Release: release, StorageNamespace: r.StorageNamespace, PostRendering: r.PostRendering, Ciphertext: r.Ciphertext}
}

// Read returns the history of the release that Flux has made.
func (r HelmRelease) Read(ctx context.Context, in *deploy.Cluster, release merge.Release) (deploy.State, error) {
	name, _ := r.Records(release)
	return in.Recorded(ctx, name)
}

// Upgrade is Flux's reconciliation.
func (r HelmRelease) Upgrade(job deploy.Job, from deploy.State, to side.Loaded) (u deploy.Upgrade, err error) {
	work := reconciliation{release: r, user: helm.ClientFor(job, from.History), previous: r.Live}
	if from.Assumed != nil {
		u, work.previous, err = work.offline(job, from.Assumed, to)
	} else {
		u, err = work.inCluster(job, from, to)
	}
	if err != nil {
		return deploy.Upgrade{}, err
	}
	u.New = r.following(work.previous, job.Release, u.New)
	return u, nil
}

func (r reconciliation) inCluster(job deploy.Job, from deploy.State, to side.Loaded) (deploy.Upgrade, error) {
	upgrades := from.History.Baseline() != nil
	command, err := r.release.client(r.user, r.release.action(upgrades)).Upgrade()
	if err != nil {
		return deploy.Upgrade{}, err
	}
	// Against a cluster, ciphertext is left unread only where the cluster lacks its values.
	command.ChangesRecord = command.ChangesRecord || r.release.Ciphertext != ""
	r.command = r.release.asFluxRuns(command, upgrades)
	namespace := cmp.Or(r.previous, r.release.Made(job.Release)).Namespace
	return helm.Recorded{State: from, Namespace: namespace}.Upgrade(job, r, to)
}

// offline returns what the base has made too, if that has the HelmRelease.
func (r reconciliation) offline(job deploy.Job, from *deploy.Assumed, to side.Loaded) (deploy.Upgrade, *Previous, error) {
	r.previous = nil
	if old, isHelmRelease := from.By.(HelmRelease); isHelmRelease {
		r.previous = old.Made(from.Release)
	}
	upgrades := from.Installed()
	command := r.release.client(r.user, r.release.action(upgrades)).Offline(upgrades)
	command.ChangesRecord = !upgrades || r.previous != nil && r.previous.Ciphertext != r.release.Ciphertext
	r.command = r.release.asFluxRuns(command, upgrades)
	u, err := from.Upgrade(job, r, to)
	return u, r.previous, err
}

// following adjusts a render to what the HelmRelease has deployed so far.
func (r HelmRelease) following(previous *Previous, release merge.Release, render deploy.Render) deploy.Render {
	deployed := render.Release.History.Baseline()
	if deployed == nil {
		return render
	}
	edition, options := render.Loaded.Chart.Edition(), &render.Loaded.Options
	if _, installsAnew := r.newTarget(release, previous, deployed.Chart.Name != edition.Name); installsAnew {
		render.Release.History, render.Release.Lookup.Deployed = store.History{Resource: render.Release.History.Resource}, nil
		return render
	}
	// Flux marks a version with a digest, a commit or a count that cannot always be known here. Taking the one that
	// is deployed keeps that from showing as a change of every label.
	version, metadata, _ := strings.Cut(deployed.Chart.Version, "+")
	if marked := r.FollowsRevision || options.Defaults != nil; marked && version == edition.Version {
		options.BuildMetadata = cmp.Or(options.BuildMetadata, metadata)
	}
	return render
}

// Remove is what Flux does when the HelmRelease is deleted.
func (r HelmRelease) Remove(job deploy.Job, from deploy.State) (deploy.Procedure, side.Side, error) {
	uninstall := func(history store.History) deploy.Procedure {
		command := r.client(helm.ClientFor(job, history), Action{NoHooks: r.UninstallsWithoutHooks || !r.Cascades}).Uninstall()
		command.Traits, command.Offline = traits("uninstall"), from.Assumed != nil
		return removal{command: command, cascades: r.Cascades}
	}
	if from.Assumed != nil {
		return uninstall(from.Assumed.History()), from.Assumed.Side, nil
	}
	if from.History.Baseline() == nil {
		return uninstall(from.History), side.Side{}, nil
	}
	stored, err := side.Stored(from.History.Last, job.Env)
	return uninstall(from.History), stored, err
}
