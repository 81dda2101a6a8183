package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Declaring returns the member for an entry of Flux or Argo CD. All that the entry does not say is as in this one.
func (m Member) Declaring(entry gitops.Entry) Member {
	m.Declared, m.Needs, m.DeclaredBy, m.Absent = &entry, entry.Needs, &entry.Object, entry.Absent
	m.Name, m.Namespace, m.Cluster.Context = entry.Name, cmp.Or(entry.Namespace, "default"), cmp.Or(entry.Cluster, m.Cluster.Context)
	// Both write each object anew, so its spelling is no change.
	m.Diff.Normalize, m.Diff.Ignore = true, slices.Concat(m.Diff.Ignore, entry.Ignore)
	m.Flags.NoHooks = m.Flags.NoHooks || skipsHooks(entry.Rules.Release)
	return m
}

func skipsHooks(release *deploy.Release) bool {
	return release != nil && release.Install.NoHooks && release.Upgrade.NoHooks
}

// rules is nil for Helm's command line.
func (u Upgrade) rules() *deploy.Rules {
	if u.Declared == nil {
		return nil
	}
	return &u.Declared.Rules
}

// asPrevious returns what the entry has deployed if it is a HelmRelease, or nil.
func (u Upgrade) asPrevious() *deploy.Previous {
	if u.rules() == nil || u.rules().Release == nil {
		return nil
	}
	return &deploy.Previous{Namespace: u.Namespace, Name: u.Name, Release: *u.rules().Release}
}

// deployedAs is nil unless the cluster has told what Flux has deployed so far.
func (u Upgrade) deployedAs() *deploy.Previous {
	if u.Declared == nil {
		return nil
	}
	return u.Declared.Deployed
}

// deployedIn returns where the objects of the old side live.
func (u Upgrade) deployedIn(env side.Env) side.Env {
	if previous := u.deployedAs(); previous != nil {
		env.Namespace = previous.Namespace
	}
	return env
}

// asFluxRenders adjusts the render of a HelmRelease to what it has deployed so far.
func (u Upgrade) asFluxRenders(loaded *side.Loaded, release *side.Release, previous *deploy.Previous) {
	deployed := release.History.Baseline()
	if u.asPrevious() == nil || deployed == nil {
		return
	}
	edition := loaded.Chart.Edition()
	if simulate.NewTarget(*u.rules().Release, u.release(), previous, deployed.Chart.Name != edition.Name) != "" {
		release.History, release.Lookup.Deployed = store.History{Resource: release.History.Resource}, nil
		return
	}
	// Flux marks a version with a digest, a commit or a count that cannot always be known here. Taking the one that
	// is deployed keeps that from showing as a change of every label.
	version, metadata, _ := strings.Cut(deployed.Chart.Version, "+")
	if marked := u.rules().Release.FollowsRevision || loaded.Options.Defaults != nil; marked && version == edition.Version {
		loaded.Options.BuildMetadata = cmp.Or(loaded.Options.BuildMetadata, metadata)
	}
}

// recorded returns the release whose records tell what is deployed. For Flux, it may have another name or place.
func (u Upgrade) recorded() Target {
	target, previous := u.Target, u.asPrevious()
	if previous != nil {
		previous = cmp.Or(u.deployedAs(), previous)
		target.Name, target.Namespace = previous.Name, cmp.Or(previous.StorageNamespace, previous.Namespace)
	}
	return target
}

// Reader returns what a source reads one side with. It has a cluster if the member is to be compared with one.
func (p *Planner) Reader(repositories *gitops.Repositories, like Member, atBase bool) gitops.Reader {
	reader := gitops.Reader{Repositories: repositories}
	if like.Flags.DryRun != simulate.DryRunClient {
		reader.Live = liveObjects{planner: p, settings: like.Cluster}
	}
	reader.Render = func(ctx context.Context, entry gitops.Entry) ([]*manifest.Object, error) {
		member, known := like.Declaring(entry), &secrets.Set{}
		if atBase {
			member.Origin.Base = p.loader.Base()
		}
		var rendered side.Side
		loaded, err := p.loadOf(ctx, member.Upgrade, known)
		if err == nil {
			env := side.Env{Namespace: member.Namespace, Helm: deployersHelm(), Secrets: known}
			if reader.Live != nil {
				env.API = p.apiOrNil(member.Cluster)
			}
			release := side.Release{Name: member.Name, RenderOnce: true, Pins: p.pins, BuiltInAPIs: builtInAPIs(loaded, env)}
			rendered, err = side.Render(ctx, loaded, release, env)
		}
		if err != nil {
			return nil, errors.New(known.Scrubber()(err.Error()))
		}
		return rendered.Objects, nil
	}
	return reader
}

// builtInAPIs stands for those of the cluster, which a deployer always has, where none is asked.
func builtInAPIs(loaded side.Loaded, env side.Env) []string {
	// Helm refuses a version that does not parse.
	version, err := admission.ParseVersion(loaded.Capabilities(env, nil).KubeVersion)
	if err != nil || env.API != nil {
		return nil
	}
	return version.Capabilities()
}

// apiOrNil leaves it to the entry's own plan to tell of a cluster that cannot be reached.
func (p *Planner) apiOrNil(settings cluster.Settings) (api *cluster.API) {
	if c, err := p.connect(settings); err == nil {
		api, _ = c.client.API()
	}
	return api
}

// liveObjects connects when it is first asked.
type liveObjects struct {
	planner  *Planner
	settings cluster.Settings
}

// locate returns a nil client for a kind that the cluster does not serve.
func (l liveObjects) locate(apiVersion, kind string) (*cluster.Client, cluster.Resource, error) {
	c, err := l.planner.connect(l.settings)
	if err != nil {
		return nil, cluster.Resource{}, err
	}
	api, err := c.client.API()
	if err != nil {
		return nil, cluster.Resource{}, err
	}
	resource, served := api.Resource(apiVersion, kind)
	if !served {
		resource, served = api.AnyVersion(schema.FromAPIVersionAndKind(apiVersion, kind).Group, kind)
	}
	if !served {
		return nil, resource, nil
	}
	return c.client, resource, nil
}

func (l liveObjects) Get(ctx context.Context, apiVersion, kind, namespace, name string) (map[string]any, error) {
	client, resource, err := l.locate(apiVersion, kind)
	if client == nil {
		return nil, err
	}
	return client.Get(ctx, cluster.Address{Resource: resource, Namespace: namespace, Name: name})
}

func (l liveObjects) List(ctx context.Context, apiVersion, kind, namespace, labels string) ([]map[string]any, error) {
	client, resource, err := l.locate(apiVersion, kind)
	if client == nil {
		return nil, err
	}
	return client.List(ctx, resource, namespace, cluster.Query{Labels: labels})
}

// syncSides is Upgrade.sides for a deployer that keeps no record.
func (u Upgrade) syncSides(ctx context.Context, p *Planner, known *secrets.Set) (s sides, err error) {
	loaded, err := p.loadOf(ctx, u, known)
	if err != nil {
		return s, err
	}
	if u.Flags.DryRun != simulate.DryRunClient {
		if s, err = u.tracked(ctx, p); err != nil {
			return s, err
		}
	}
	env := s.cluster.env(u.Target, known)
	env.Helm, env.NoHooks = deployersHelm(), u.Flags.NoHooks
	// No sync prunes a hook, and the cluster may have a few runs of each.
	s.from.Objects = slices.DeleteFunc(loaded.Sync.Arranged(s.from.Objects), func(object *manifest.Object) bool { return object.Hook != nil })
	named, err := p.loader.Definitions(u.helm(env.Helm), u.Spec.CRDsFrom, u.Spec.Capabilities(env, u.earlier))
	if err != nil {
		return s, err
	}
	s.pending = slices.Concat(u.earlier, named)
	if s.to, err = side.Render(ctx, loaded, side.Release{Name: u.Name, Pending: s.pending, BuiltInAPIs: builtInAPIs(loaded, env)}, env); err != nil {
		return s, err
	}
	s.to.Unchecked = append(s.to.Unchecked, s.from.Unchecked...)
	if s.operation, err = simulate.Upgrade(simulate.Deployment{Release: u.release(), Flags: u.Flags, Deployer: u.rules()}); len(s.from.Objects) == 0 {
		s.operation.Name = plan.Install
	}
	return s, err
}

// tracked returns the cluster, with the live objects that are the deployer's as the old side.
func (u Upgrade) tracked(ctx context.Context, p *Planner) (s sides, err error) {
	if s.cluster, err = p.connect(u.Cluster); err == nil {
		s.cluster.api, err = s.cluster.client.API()
	}
	if err == nil {
		s.from, err = p.heads.tracked(ctx, s.cluster, u.Declared.Rules, u.Namespace)
	}
	if err != nil {
		return s, u.inItsCluster(err)
	}
	return s, nil
}

// inItsCluster adds to the error of a connection that the entry names its cluster itself.
func (u Upgrade) inItsCluster(err error) error {
	if u.Declared == nil || u.Declared.Cluster == "" {
		return err
	}
	return fmt.Errorf("%w\nIt is deployed to the cluster %s, which needs a context of that name in the kubeconfig; or plan with --base", err, u.Declared.Cluster)
}
