package flux

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	sdk "github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// Helm is the one inside Flux.
func (r HelmRelease) Helm(context.Context, deploy.Caller) (sdk.Version, error) {
	return r.helm(), nil
}

// IsHeldBack reports whether the cluster may lack what the repository says of it, as it or what declares it is suspended.
func (r HelmRelease) IsHeldBack() bool { return r.Suspended || r.Lags }

// Records may have another name or place than the release is to have.
func (r HelmRelease) Records(release merge.Release) (store.Name, bool) {
	at := cmp.Or(r.Live, r.Made(release))
	return store.Name{Namespace: cmp.Or(at.StorageNamespace, at.Namespace), Name: at.Name}, true
}

// Made returns what the HelmRelease makes once it has been deployed as this release.
func (r HelmRelease) Made(release merge.Release) *Previous {
	return &Previous{Release: release, StorageNamespace: r.StorageNamespace, Packing: r.Packing, PostRendering: r.PostRendering, Ciphertext: r.Ciphertext}
}

// Read returns the history of the release that Flux has made.
func (r HelmRelease) Read(ctx context.Context, in *deploy.Cluster, release merge.Release) (deploy.State, error) {
	name, _ := r.Records(release)
	state, err := in.Recorded(ctx, name)
	switch {
	case r.Succeeds:
		state.History, state.Unfinished = store.History{Resource: state.History.Resource}, nil
	case r.Leaving && err == nil && state.History.Revisions > 1:
		// What any failed revision has made outlasts the uninstall.
		state.Unfinished, err = in.Records.Unfinished(ctx, name, 0)
	}
	return state, err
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
	deployed := from.History.Baseline()
	command, err := r.release.client(r.user, r.release.action(deployed != nil)).Upgrade()
	if err != nil {
		return deploy.Upgrade{}, err
	}
	// Against a cluster, ciphertext is left unread only where the cluster lacks its values.
	command.ChangesRecord = command.ChangesRecord || r.release.Ciphertext != "" || r.release.IsNew
	r.command = r.release.asFluxRuns(command, deployed != nil)
	if deployed != nil && deployed.Files != nil && r.upgradesOldPack(deployed, to) {
		files, err := deployed.Files()
		var packed *sdk.Chart
		if err == nil {
			packed, err = to.Chart.WithOwnFiles(files, deployed.Defaults)
		}
		if err != nil {
			return deploy.Upgrade{}, fmt.Errorf("cannot read the chart that Flux has packed from the release's record: %w", err)
		}
		r.notPacked, to = editedFiles(packed, to.Chart), withPack(to, packed, deployed)
	}
	namespace := cmp.Or(r.previous, r.release.Made(job.Release)).Namespace
	return helm.Recorded{State: from, Namespace: namespace}.Upgrade(job, r, to)
}

// offline returns what the base has made too, if that has the HelmRelease.
func (r reconciliation) offline(job deploy.Job, from *deploy.Assumed, to side.Loaded) (deploy.Upgrade, *Previous, error) {
	r.previous = nil
	upgrades := from.Installed()
	action := r.release.action(upgrades)
	old, isHelmRelease := from.By.(HelmRelease)
	if isHelmRelease {
		r.previous = old.Made(from.Release)
		if upgrades && action.ServerSide == "auto" {
			action.ServerSide = old.OnInstall.ServerSide
		}
	}
	command := r.release.client(r.user, action).Offline(upgrades)
	command.ChangesRecord = !upgrades || r.previous != nil && r.previous.Ciphertext != r.release.Ciphertext
	r.command = r.release.asFluxRuns(command, upgrades)
	deployed, rendering := from.History().Last, from.Side.Rendering
	if rendering != nil && old.RunsHelm3 == r.release.RunsHelm3 && r.upgradesOldPack(deployed, to) {
		r.notPacked, to = editedFiles(rendering.Chart, to.Chart), withPack(to, rendering.Chart, deployed)
	}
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
	commit, _, _ := strings.Cut(options.BuildMetadata, ".")
	if marked := r.FollowsRevision || options.Defaults != nil; marked && version == edition.Version && strings.HasPrefix(metadata, commit) {
		options.BuildMetadata = cmp.Or(metadata, options.BuildMetadata)
	}
	return render
}

// Remove is what Flux does when the HelmRelease is deleted.
func (r HelmRelease) Remove(job deploy.Job, from deploy.State) (deploy.Procedure, side.Side, error) {
	uninstall := func(history store.History) deploy.Procedure {
		command := r.client(helm.ClientFor(job, history), Action{NoHooks: r.UninstallsWithoutHooks || !r.Cascades}).Uninstall()
		command.Traits, command.Offline = traits("uninstall"), from.Assumed != nil
		return removal{command: command, release: r}
	}
	if from.Assumed != nil {
		return uninstall(from.Assumed.History()), from.Assumed.Side, nil
	}
	if from.History.Baseline() == nil {
		return uninstall(from.History), side.Side{}, nil
	}
	stored, err := side.Stored(from.History.Last, job.Env)
	if err != nil {
		return nil, side.Side{}, err
	}
	procedure, err := from.Following(uninstall(from.History), job.Env)
	return procedure, stored, err
}
