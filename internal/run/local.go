package run

import (
	"context"
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byhelm "github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Local compares two charts as `helm template` renders them, or what was rendered beforehand.
type Local struct {
	Target
	Old, New LocalSide
	Flags    deploy.Flags
}

// LocalSide is a chart with its values, or rendered manifests.
type LocalSide struct {
	side.Spec
	// Rendered says that Source.Chart names manifests: a file, a folder, or - for stdin.
	Rendered bool
}

func (l Local) attempt() attempt { return newAttempt(l.Target, plan.Compare, l.New.Source.Password) }

func (l Local) sides(ctx context.Context, p *Planner, known *secrets.Set) (s sides, err error) {
	d := l.draft(p, l.New, known)
	job, err := d.job(ctx, connection{})
	if err != nil {
		return s, err
	}
	if s.pending, err = d.pending(job, nil); err != nil {
		return s, err
	}
	s.procedure, s.checks = byhelm.BetweenTemplates(job), l.Flags.Checks
	s.ofCommits = p.tools.Loader.Base() != nil
	env := job.RenderEnv()
	from, to, err := l.load(ctx, p, known)
	if err != nil {
		return s, err
	}
	err = parallel.All(
		func() (err error) { s.from, err = l.side(ctx, p, from, s.pending, env, true); return err },
		func() (err error) { s.to, err = l.side(ctx, p, to, s.pending, env, false); return err })
	return s, err
}

func (l Local) draft(p *Planner, one LocalSide, known *secrets.Set) *draft {
	unit := byHelm(l.Target, l.Flags)
	unit.Input.Spec = one.Spec
	return p.draft(unit, known)
}

// load reads values that both sides share once, as a getter may ask for a passphrase.
func (l Local) load(ctx context.Context, p *Planner, known *secrets.Set) (from, to side.Loaded, err error) {
	old := l.Old
	shared := !l.Old.Rendered && !l.New.Rendered && reflect.DeepEqual(l.Old.Values, l.New.Values)
	if shared {
		old.Values = helm.Values{}
	}
	load := func(one LocalSide) (side.Loaded, error) {
		if one.Rendered {
			return side.Loaded{Spec: one.Spec}, nil
		}
		return l.draft(p, one, known).load(ctx)
	}
	err = parallel.All(
		func() (err error) { from, err = load(old); return err },
		func() (err error) { to, err = load(l.New); return err })
	if shared {
		from.Merged = to.Merged
	}
	return from, to, err
}

func (l Local) side(ctx context.Context, p *Planner, loaded side.Loaded, pending crd.Set, env side.Env, isOld bool) (side.Side, error) {
	if loaded.Chart == nil {
		return p.tools.Loader.Manifests(loaded.Spec, env)
	}
	lookup := side.Lookup{Cure: "To let it read a cluster, use `upgrade` in place of `local`."}
	release := side.Release{Name: l.Name, Lookup: lookup, Pending: pending, Pins: p.tools.Pins, RenderOnce: isOld}
	// A pull request is meant for a cluster, which tells a chart more than `helm template` does.
	if p.tools.Loader.Base() != nil {
		release.BuiltInAPIs = loaded.BuiltInAPIs(env)
	}
	rendered, err := side.Render(ctx, loaded, release, env)
	if err != nil {
		return side.Side{}, err
	}
	// No revision holds either chart, and no Helm applies their crds/.
	rendered.Chart.Revision = 0
	if l.Flags.IncludeCRDs {
		rendered.Objects, rendered.CRDs = slices.Concat(rendered.Objects, rendered.CRDs), nil
	}
	return rendered, nil
}
