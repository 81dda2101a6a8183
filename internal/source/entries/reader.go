package entries

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// readerOf returns what one side is read with. It has a cluster if the units are to be compared with one.
func readerOf(repositories *gitops.Repositories, request source.Request, commit *checkout.Base) gitops.Reader {
	reader := gitops.Reader{Repositories: repositories}
	if request.Like.Flags.DryRun != deploy.DryRunClient {
		reader.Live = liveObjects{clusters: request.Clusters, settings: request.Like.Cluster}
	}
	reader.Render = func(ctx context.Context, entry gitops.Entry) ([]*manifest.Object, error) {
		known, tools := &secrets.Set{}, request.Tools
		// Argo CD draws the random values of a kustomization's charts anew for each commit. No object declares such a chart.
		if entry.Application != nil && entry.Object.Kind == "" {
			tools.Pins = helm.NewPins()
		}
		rendered, err := render(ctx, tools, unitOf(entry, request.Like, commit), known)
		if err != nil {
			return nil, blame.Reworded(err, known.Scrubber()(err.Error()))
		}
		return rendered.Objects, nil
	}
	return reader
}

type searchRender = func(context.Context, gitops.Entry) ([]*manifest.Object, error)

// searchRenders holds what was rendered to look for more entries, for both sides.
type searchRenders struct {
	byInputs memo.RetryMap[[3]string, []*manifest.Object]
}

// once renders an entry for only one side if it has the same inputs on both, by the proof that also skips its plan.
// Each side gets its own error, which names its own files.
func (r *searchRenders) once(render searchRender) searchRender {
	return func(ctx context.Context, entry gitops.Entry) ([]*manifest.Object, error) {
		if entry.Inputs == "" {
			return render(ctx, entry)
		}
		objects, err := r.byInputs.Get(ctx, [3]string{entry.Namespace, entry.Name, entry.Inputs}, func() ([]*manifest.Object, error) { return render(ctx, entry) })
		return slices.Clone(objects), err
	}
}

// render returns a unit's objects as a first install has them, to look for more entries among them.
func render(ctx context.Context, tools source.Tools, unit source.Unit, known *secrets.Set) (side.Side, error) {
	version, err := unit.Deployer.Helm(ctx, tools.Loader.Caller)
	if err != nil {
		return side.Side{}, err
	}
	loaded, err := tools.Loader.Load(ctx, unit.Helm(version), unit.Input, known)
	if err != nil {
		// The entry's errors are put down to its files, unless they say otherwise.
		if !blame.IsOnFiles(err) {
			err = blame.OnAccess(err)
		}
		return side.Side{}, err
	}
	env := side.Env{Namespace: unit.Namespace, Helm: version, Secrets: known}
	if unit.Flags.DryRun != deploy.DryRunClient {
		// The unit's own plan tells of a cluster that cannot be reached.
		if c, err := tools.Clusters.Connect(unit.Cluster); err == nil {
			env.API, _ = c.Client.API()
		}
	}
	return deploy.Unrecorded(loaded, side.Release{Name: unit.Name, RenderOnce: true, Pins: tools.Pins}, env).Side(ctx)
}

// liveObjects connects when it is first asked.
type liveObjects struct {
	clusters *deploy.Clusters
	settings cluster.Settings
}

// locate returns a nil client for a kind that the cluster does not serve.
func (l liveObjects) locate(apiVersion, kind string) (*cluster.Client, cluster.Resource, error) {
	c, err := l.clusters.Connect(l.settings)
	if err != nil {
		return nil, cluster.Resource{}, err
	}
	api, err := c.Client.API()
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
	return c.Client, resource, nil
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
