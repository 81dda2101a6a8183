package side

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Spec is the user's word on what to render.
type Spec struct {
	Source  helm.Source
	Values  helm.Values
	Options helm.Options
	// KubeVersion counts only without a cluster. APIVersions add to the cluster's.
	KubeVersion string
	APIVersions []string
	// CRDsFrom names files, folders or charts whose CRDs reach the cluster first.
	CRDsFrom []string
}

// Release is what a render knows of the release that it is for.
type Release struct {
	Name string
	// Namespace is set where the templates see another than the one in which the objects live.
	Namespace string
	History   store.History
	// Stored, if it is set, waits for the objects of the revision that Helm upgrades from.
	Stored func() []*manifest.Object
	// InstalledCRDs are those of crds/ if Helm applies them. Pending CRDs reach the cluster before it renders.
	InstalledCRDs Folder
	Pending       crd.Set
	Lookup        Lookup
	// RenderOnce does without finding the objects that differ from one render to the next.
	RenderOnce bool
	// Settled asks for the objects as they are once a chart's lookup finds the values that it has generated.
	Settled bool
	// Pins, if it is set, gives the same random and clock values as to the other side.
	Pins *helm.Pins
	// BuiltInAPIs, if there is no cluster, are served in place of those that `helm template` assumes.
	BuiltInAPIs []string
	// template is set for a chart that is no release.
	template *Template
	// supposed is set for a render that tries another cluster.
	supposed *Supposition
}

// over returns the release with these objects deployed. A render for another cluster starts from that, as the other side's does.
func (r Release) over(objects []*manifest.Object) Release {
	r.Settled, r.Lookup.Deployed = false, slices.Concat(r.Lookup.Deployed, objects)
	return r
}

// Render returns the revision that Helm would store.
func Render(ctx context.Context, loaded Loaded, release Release, env Env) (Side, error) {
	render := renderChart
	if loaded.Sync != nil {
		render = renderSync
	}
	s, err := render(ctx, loaded, release, env)
	s.Unchecked, s.Resolved = slices.Concat(s.Unchecked, loaded.Unchecked), loaded.Resolved
	if env.API == nil && s.Guesswork == nil {
		s.Guesswork = guessworkOf(loaded, release, env)
	}
	return s, err
}

func renderChart(ctx context.Context, loaded Loaded, release Release, env Env) (Side, error) {
	r := renderer{chart: loaded.Chart, postRendered: loaded.postRendered, env: env, neverFinds: release.Lookup.AsDeployed, request: helm.Request{
		Options: loaded.Options, Name: release.Name, Namespace: cmp.Or(release.Namespace, env.Namespace), Values: loaded.Merged,
		Previous: release.History.Baseline(), Capabilities: release.capabilities(loaded.Spec, env), Pins: release.Pins,
		// Parsing is how secrets are learnt; what does not parse shows none.
		PostRendering: func(stream string) { _, _ = env.parse(streams{manifest: stream}, nil) },
	}}
	if last := release.History.Last; last != nil {
		r.request.LastRevision = last.Chart.Revision
	}
	lookups := release.Lookup.serve(release.Pending, env.API)
	for _, object := range r.deployed(release.Lookup.Gone) {
		lookups.Hide(object.At)
	}
	if release.Lookup.Deployed != nil {
		lookups = lookups.Assuming(r.deployed(release.Lookup.Deployed))
	}
	first, later := r.withLater(ctx, lookups, !release.RenderOnce)
	rendered, err := first.render(ctx, lookups)
	if err != nil {
		// The error may quote a default password, and no Secret has been rendered that would make it known.
		for _, defaults := range loaded.Chart.DefaultValues() {
			env.Secrets.AddCredentials(defaults)
		}
		return Side{}, fmt.Errorf("cannot render the chart %s: %w", loaded.Source.Chart, release.Lookup.blame(err, lookups))
	}
	s := Side{
		Chart: &rendered.Chart, Values: rendered.Values, Defaults: rendered.Defaults, ResetsValues: loaded.Options.ResetValues,
		CRDs: release.InstalledCRDs.Objects, EmptyCRDFiles: release.InstalledCRDs.EmptyFiles,
		Unchecked: slices.Concat(env.limits(), release.Lookup.limits(lookups)),
	}
	s.KubeVersion, s.KubeVersionAssumed = r.request.Capabilities.KubeVersion, env.API == nil && loaded.KubeVersion == ""
	s.Rendering = r.rendering(lookups, &s, rendered.Volatile)
	// Packing the record takes as long as reading the objects.
	err = parallel.All(
		func() (err error) {
			var stored []*manifest.Object
			if release.Stored != nil {
				stored = release.Stored()
			}
			if s.Objects, err = r.objects(rendered, stored); err != nil {
				return fmt.Errorf("cannot render the chart %s: %w", loaded.Source.Chart, err)
			}
			if release.Settled && rendered.Volatile {
				if settled, settles := r.settled(ctx, lookups, s.Objects); settles {
					s.Objects, s.Guesswork = settled, guessworkOf(loaded, release.over(s.Objects), env)
				}
			}
			// A render that called nothing volatile, or that gave the stored bytes, needs no second.
			repeatsItself := release.Pins == nil && slices.EqualFunc(stored, s.Objects, sameText)
			if !rendered.Volatile || release.RenderOnce || repeatsItself {
				return nil
			}
			if s.Unstable, err = r.unstable(ctx, lookups, s.Objects, later); err != nil {
				return fmt.Errorf("the chart %s renders once but not twice: %w", loaded.Source.Chart, err)
			}
			return nil
		},
		func() (err error) {
			if release.History.Resource != "" {
				s.BytesOverLimit, err = store.BytesOverLimit(rendered.Record)
			}
			return err
		})
	if err != nil || s.CRDs != nil {
		return s, err
	}
	return s.withCRDs(rendered.CRDs, env)
}

type renderer struct {
	chart        *helm.Chart
	request      helm.Request
	env          Env
	postRendered func(streams) (streams, error)
	// neverFinds says that the lookup of the deployer reads no cluster.
	neverFinds bool
}

func (r renderer) render(ctx context.Context, lookups *cluster.Lookups) (*helm.Rendered, error) {
	r.request.Lookup = lookups.Config()
	rendered, err := r.chart.Render(ctx, r.request)
	for _, secret := range lookups.Secrets() {
		r.env.Secrets.AddObject(secret)
	}
	return rendered, err
}

func (r renderer) objects(rendered *helm.Rendered, alike []*manifest.Object) ([]*manifest.Object, error) {
	text, err := r.postRendered(streams{manifest: rendered.Manifest, hooks: rendered.Hooks, valid: rendered.Parsed})
	if err != nil {
		// Its error may quote a Secret, which parsing makes known.
		r.request.PostRendering(rendered.Manifest)
		return nil, err
	}
	return r.env.parse(text, alike)
}

func sameText(a, b *manifest.Object) bool { return a.Text == b.Text }
