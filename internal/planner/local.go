package planner

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/internal/parallel"
	"github.com/helm-diff2/helm-diff2/internal/predict"
	"github.com/helm-diff2/helm-diff2/internal/secrets"
	"github.com/helm-diff2/helm-diff2/internal/side"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Local compares two charts as `helm template` renders them.
type Local struct {
	Target
	// Spec is that of the new chart. The old one has the same values.
	Spec                 side.Spec
	Old                  helm.Source
	NoHooks, IncludeCRDs bool
	Admission            predict.Admission
}

func (l Local) attempt() attempt { return newAttempt(l.Target, plan.Compare) }

func (l Local) sides(ctx context.Context, p *Planner, known *secrets.Set) (s sides, err error) {
	env := connection{}.env(l.Target, known)
	env.NoHooks, env.IncludeCRDs = l.NoHooks, l.IncludeCRDs
	if env.Helm, err = p.helmVersion(ctx); err != nil {
		return s, err
	}
	flags := predict.Flags{NoHooks: l.NoHooks, IncludeCRDs: l.IncludeCRDs, Admission: l.Admission}
	s.operation = predict.Offline(predict.Deployment{Release: l.release(), Helm: env.Helm, Flags: flags}, true)
	in := p.invocation(env.Helm, l.Target)
	values, err := p.values(in, l.Spec.Values, known)
	if err != nil {
		return s, err
	}
	if s.pending, err = p.definitionsFrom(in, l.Spec.CRDsFrom, l.Spec.Capabilities(env, nil)); err != nil {
		return s, err
	}
	render := func(source helm.Source) (side.Side, error) {
		chart, err := p.chart(in, source)
		if err != nil {
			return side.Side{}, err
		}
		known.AddPublic(chart.OwnTexts()...)
		loaded := side.Loaded{Spec: l.Spec, Chart: chart, Merged: values}
		loaded.Source, loaded.Options.Invocation = source, in
		lookup := side.Lookup{Cure: "To let it read a cluster, use `upgrade` in place of `local`."}
		rendered, err := side.Render(ctx, loaded, side.Release{Name: l.Name, Lookup: lookup, Pending: s.pending, RenderOnce: true}, env)
		if err != nil {
			return side.Side{}, err
		}
		// No revision holds either chart, and no Helm applies their crds/.
		rendered.Chart.Revision = 0
		if l.IncludeCRDs {
			rendered.Objects, rendered.CRDs = slices.Concat(rendered.Objects, rendered.CRDs), nil
		}
		return rendered, nil
	}
	err = parallel.All(
		func() (err error) { s.from, err = render(l.Old); return err },
		func() (err error) { s.to, err = render(l.Spec.Source); return err })
	return s, err
}
