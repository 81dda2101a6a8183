package side

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Sync is what a deployer applies with no Helm release: the objects of some charts and streams, joined.
type Sync struct {
	Parts []Part
	// Arrange turns those objects into the ones that the deployer writes. It may be nil.
	Arrange func([]*manifest.Object) []*manifest.Object
}

// Part is a chart, which is rendered as `helm template --include-crds` does, or else a stream.
type Part struct {
	Chart               *Loaded
	Release, Namespace  string
	SkipCRDs, SkipTests bool
	Template            Template
	Manifests           string
}

// plainManifests stands for the chart of a side that has none.
const plainManifests = "manifests"

// Arranged returns the objects as the deployer writes them.
func (s *Sync) Arranged(objects []*manifest.Object) []*manifest.Object {
	if s.Arrange == nil {
		return objects
	}
	return s.Arrange(objects)
}

func renderSync(ctx context.Context, loaded Loaded, release Release, env Env) (Side, error) {
	s, spec := loaded.Sync, loaded.Spec
	joined := Side{
		Chart: &plan.Chart{Name: plainManifests}, ResetsValues: true,
		KubeVersion: spec.Capabilities(env, nil).KubeVersion, KubeVersionAssumed: env.API == nil && spec.KubeVersion == "",
	}
	var unstable []string
	for _, part := range s.Parts {
		one, err := part.render(ctx, release, env)
		if err != nil {
			return Side{}, err
		}
		for _, position := range one.Unstable {
			unstable = append(unstable, nameOf(one.Objects[position]))
		}
		joined.Objects = slices.Concat(joined.Objects, one.CRDs, one.Objects)
		joined.Unchecked = append(joined.Unchecked, one.Unchecked...)
		if one.Chart != nil && joined.Chart.Name == plainManifests {
			joined.Chart, joined.Values, joined.Defaults = one.Chart, one.Values, one.Defaults
			joined.Chart.Revision = 0
		}
		if one.Rendering != nil && len(s.Parts) == 1 {
			joined.Rendering = one.Rendering.through(func(objects []*manifest.Object) []*manifest.Object {
				return env.counted(s.Arranged(slices.Concat(one.CRDs, objects)))
			})
		}
	}
	joined.Objects = env.counted(s.Arranged(joined.Objects))
	for position, object := range joined.Objects {
		if slices.Contains(unstable, nameOf(object)) {
			joined.Unstable = append(joined.Unstable, position)
		}
	}
	return joined, nil
}

func nameOf(object *manifest.Object) string { return object.Kind + "/" + object.Name }

func (p Part) render(ctx context.Context, whole Release, env Env) (Side, error) {
	// The deployer says itself which objects are hooks.
	env.NoHooks, env.IncludeTests, env.IncludeCRDs = false, !p.SkipTests, !p.SkipCRDs
	if p.Chart == nil {
		objects, err := env.parse(streams{manifest: p.Manifests}, nil)
		if err != nil {
			err = fmt.Errorf("cannot read the manifests: %w", err)
		}
		return Side{Objects: objects}, err
	}
	release := Release{
		Name: cmp.Or(p.Release, whole.Name), Namespace: p.Namespace, Lookup: Lookup{AsDeployed: true}, template: &p.Template,
		Pending: whole.Pending, RenderOnce: whole.RenderOnce, Pins: whole.Pins, BuiltInAPIs: whole.BuiltInAPIs, supposed: whole.supposed,
	}
	s, err := Render(ctx, *p.Chart, release, env)
	if p.SkipCRDs {
		s.CRDs = nil
	}
	return s, err
}

// through returns the rendering with each further render passed through a function.
func (r *Rendering) through(then func([]*manifest.Object) []*manifest.Object) *Rendering {
	after := func(objects []*manifest.Object, err error) ([]*manifest.Object, error) { return then(objects), err }
	wrapped := &Rendering{Chart: r.Chart, Unstable: r.Unstable}
	wrapped.WithValues = func(ctx context.Context, values map[string]any) ([]*manifest.Object, error) {
		return after(r.WithValues(ctx, values))
	}
	if r.Later != nil {
		wrapped.Later = func(ctx context.Context) ([]*manifest.Object, error) { return after(r.Later(ctx)) }
	}
	return wrapped
}
