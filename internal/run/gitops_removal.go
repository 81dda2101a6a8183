package run

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

// removal is an entry that the cluster has and the repository no longer declares.
type removal struct{ Upgrade }

func (r removal) attempt() attempt { return newAttempt(r.Target, plan.Uninstall) }

func (r removal) sides(ctx context.Context, p *Planner, known *secrets.Set) (s sides, err error) {
	var deployment simulate.Deployment
	if r.rules().Sync != nil {
		s, err = r.tracked(ctx, p)
	} else if s.cluster, deployment, err = p.open(ctx, r.recorded(), r.Flags); err == nil && deployment.History.Baseline() != nil {
		s.from, err = side.Stored(deployment.History.Last, s.cluster.env(r.Target, known))
	}
	deployment.Release, deployment.Flags, deployment.Deployer = r.release(), r.Flags, r.rules()
	s.operation = simulate.Uninstall(deployment)
	return s, err
}
