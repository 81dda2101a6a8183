package run

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Rollback is one `helm rollback`: from the latest revision to an earlier one.
type Rollback struct {
	Target
	Flags simulate.Flags
	// Revision is a number, or Previous.
	Revision int
}

func (r Rollback) attempt() attempt { return newAttempt(r.Target, plan.Compare) }

func (r Rollback) sides(ctx context.Context, p *Planner, known *secrets.Set) (s sides, err error) {
	c, deployment, err := p.open(ctx, r.Target, r.Flags)
	if err != nil {
		return s, err
	}
	target, err := c.records.Revision(ctx, r.Namespace, r.Name, r.Revision)
	if err != nil {
		return s, err
	}
	if deployment.History.Last == nil {
		return s, r.notFound()
	}
	if s.operation, err = simulate.Rollback(deployment, target); err != nil {
		return s, err
	}
	env := c.env(r.Target, known)
	env.NoHooks = r.Flags.NoHooks
	if s.from, err = side.Stored(deployment.History.Last, env); err == nil {
		s.to, err = side.Stored(target, env)
	}
	// helm-diff shows no hooks here, so only those count that a rollback runs.
	counts := func(object *manifest.Object) bool {
		return object.Hook == nil || slices.ContainsFunc(s.operation.Events, func(event string) bool { return slices.Contains(object.Hook.Events, event) })
	}
	s.cluster, s.from, s.to = c, s.from.Only(counts), s.to.Only(counts)
	if r.Flags.DryRun == simulate.DryRunClient {
		s.cluster.api = nil
	}
	return s, err
}
