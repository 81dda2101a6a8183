package planner

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Local compares two charts as `helm template` renders them. upgrade.Source is the new one.
func (p *Planner) Local(ctx context.Context, upgrade Upgrade, old helm.Source) Result {
	upgrade.DryRun = DryRunClient
	j := p.newJob(upgrade, plan.Compare)
	return j.run(ctx, func(ctx context.Context) (Result, error) {
		if err := j.loadValues(ctx); err != nil {
			return Result{}, err
		}
		earlier := *j
		earlier.Source = old
		renderOffline := func(side *job) func() error {
			return func() (err error) {
				if side.chart, err = p.chart(side.facts.Helm, side.Source); err != nil {
					return err
				}
				return side.render(ctx)
			}
		}
		if err := together(renderOffline(&earlier), renderOffline(j)); err != nil {
			return Result{}, err
		}
		if j.stored = earlier.desired; j.IncludeCRDs {
			j.stored, j.desired = append(j.stored, earlier.crds...), append(j.desired, j.crds...)
		}
		j.noteLimits()
		from, to := earlier.facts.Rendered.Chart, j.facts.Rendered.Chart
		from.Revision, to.Revision, j.facts.Rendered = 0, 0, nil
		return j.compareManifests(from, to), nil
	})
}
