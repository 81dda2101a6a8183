package deployed

import (
	"cmp"
	"context"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// HelmRelease is Flux's helm-controller, for one release.
type HelmRelease struct {
	// Rules have their Release set.
	Rules deploy.Rules
	// Live is what the HelmRelease in the cluster has made so far, if there is one.
	Live *deploy.Previous
}

// Helm is the one inside Flux.
func (HelmRelease) Helm(context.Context, Caller) (helm.Version, error) { return helm.BuiltIn(4), nil }

// Records may have another name or place than the release is to have.
func (h HelmRelease) Records(release merge.Release) (store.Name, bool) {
	at := cmp.Or(h.Live, &deploy.Previous{Namespace: release.Namespace, Name: release.Name, Release: *h.Rules.Release})
	return store.Name{Namespace: cmp.Or(at.StorageNamespace, at.Namespace), Name: at.Name}, true
}

// Read returns the history of the release that Flux has made.
func (h HelmRelease) Read(ctx context.Context, in *Cluster, release merge.Release) (State, error) {
	name, _ := h.Records(release)
	return in.recorded(ctx, name)
}

// Upgrade is Flux's reconciliation.
func (h HelmRelease) Upgrade(job Job, from State, to side.Loaded) (u Upgrade, err error) {
	previous := h.Live
	if from.Assumed != nil {
		previous = from.Assumed.previous()
		u, err = from.Assumed.upgrade(job, &h.Rules, to)
	} else {
		deployment := job.deployment(from.History, &h.Rules)
		deployment.Previous = previous
		u, err = recordedUpgrade(job, deployment, lookup(job, from, false), to)
	}
	if err != nil {
		return Upgrade{}, err
	}
	u.New = h.following(previous, job.Release, u.New)
	return u, nil
}

// following adjusts a render to what the HelmRelease has deployed so far.
func (h HelmRelease) following(previous *deploy.Previous, release merge.Release, render Render) Render {
	deployed := render.Release.History.Baseline()
	if deployed == nil {
		return render
	}
	edition, options := render.Loaded.Chart.Edition(), &render.Loaded.Options
	if installsAnew := simulate.NewTarget(*h.Rules.Release, release, previous, deployed.Chart.Name != edition.Name) != ""; installsAnew {
		render.Release.History, render.Release.Lookup.Deployed = store.History{Resource: render.Release.History.Resource}, nil
		return render
	}
	// Flux marks a version with a digest, a commit or a count that cannot always be known here. Taking the one that
	// is deployed keeps that from showing as a change of every label.
	version, metadata, _ := strings.Cut(deployed.Chart.Version, "+")
	if marked := h.Rules.Release.FollowsRevision || options.Defaults != nil; marked && version == edition.Version {
		options.BuildMetadata = cmp.Or(options.BuildMetadata, metadata)
	}
	return render
}

// Remove is what Flux does when the HelmRelease is deleted.
func (h HelmRelease) Remove(job Job, from State) (simulate.Operation, side.Side, error) {
	if from.Assumed != nil {
		return from.Assumed.remove(job, &h.Rules)
	}
	operation := simulate.Uninstall(job.deployment(from.History, &h.Rules))
	if from.History.Baseline() == nil {
		return operation, side.Side{}, nil
	}
	stored, err := side.Stored(from.History.Last, job.Env)
	return operation, stored, err
}
