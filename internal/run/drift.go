package run

import (
	"context"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/review/compare"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Drift compares the stored release (before) with the cluster (after). It only reads.
func (p *Planner) Drift(ctx context.Context, target Target) Result {
	a := newAttempt(target, plan.Compare)
	return a.run(ctx, func(ctx context.Context) (Result, error) {
		c, deployment, err := p.open(ctx, target, simulate.Flags{})
		if err != nil {
			return Result{}, err
		}
		if deployment.History.Baseline() == nil {
			return Result{}, target.notFound()
		}
		nextUpgrade, err := simulate.Upgrade(deployment)
		if err != nil {
			return Result{}, err
		}
		env := c.env(target, a.secrets)
		env.NoHooks = true
		stored, err := side.Stored(deployment.History.Baseline(), env)
		if err != nil {
			return Result{}, err
		}
		drifts, err := simulate.Drifts(ctx, c.watched(a.secrets), nextUpgrade, stored)
		if err != nil {
			return Result{}, err
		}
		s := sides{operation: simulate.Comparison(target.release()), from: stored, to: stored, cluster: c}
		result := a.present(s, compare.Drifts(drifts), check.Drifts(drifts))
		result.Release.Findings = stillChanged(result.Release)
		return result, nil
	})
}

// stillChanged leaves out the findings about drift that ignore rules have taken out of the changes.
func stillChanged(release plan.Release) []plan.Finding {
	return slices.DeleteFunc(release.Findings, func(f plan.Finding) bool {
		return !slices.ContainsFunc(release.Changes, func(c plan.Change) bool {
			return c.Kind == f.Object.Kind && c.Namespace == f.Object.Namespace && c.Name == f.Object.Name
		})
	})
}

// Drifts returns the drift of each target, in their order.
func (p *Planner) Drifts(ctx context.Context, targets []Target, concurrency int) []Result {
	return iter.Mapper[Target, Result]{MaxGoroutines: concurrency}.Map(targets, func(target *Target) Result { return p.Drift(ctx, *target) })
}
