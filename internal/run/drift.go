package run

import (
	"context"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byhelm "github.com/helm-diff2/helm-diff2/internal/deploy/helm"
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
		d := p.draft(byHelm(target, deploy.Flags{}), a.secrets)
		from, err := d.readWithAllFailures(ctx)
		if err != nil {
			return Result{}, err
		}
		if from.History.Baseline() == nil {
			return Result{}, notFound(target)
		}
		job, err := d.job(ctx, from.cluster)
		if err != nil {
			return Result{}, err
		}
		nextUpgrade, err := byhelm.ClientFor(job, from.History).Upgrade()
		if err != nil {
			return Result{}, err
		}
		job.Env.NoHooks = true
		stored, err := side.Stored(from.History.Baseline(), job.Env)
		if err != nil {
			return Result{}, err
		}
		revisions, err := from.Revisions(job.Env)
		if err != nil {
			return Result{}, err
		}
		drifts, err := simulate.Drifts(ctx, from.cluster.watched(a.secrets), job.Release, nextUpgrade.Method, stored, revisions...)
		if err != nil {
			return Result{}, err
		}
		result := a.compared(comparing(target, stored, stored, from.cluster), compare.Drifts(drifts), check.Drifts(drifts))
		result.Release.Findings = stillChanged(result.Release)
		return result, nil
	})
}

// stillChanged leaves out the findings about drift that ignore rules have taken out of the changes.
func stillChanged(release plan.Release) []plan.Finding {
	return slices.DeleteFunc(release.Findings, func(f plan.Finding) bool {
		return f.Code == plan.Drift && !slices.ContainsFunc(release.Changes, func(c plan.Change) bool {
			return c.Kind == f.Object.Kind && c.Namespace == f.Object.Namespace && c.Name == f.Object.Name
		})
	})
}

// Drifts returns the drift of each target, in their order.
func (p *Planner) Drifts(ctx context.Context, targets []Target, concurrency int) []Result {
	return iter.Mapper[Target, Result]{MaxGoroutines: concurrency}.Map(targets, func(target *Target) Result { return p.Drift(ctx, *target) })
}
