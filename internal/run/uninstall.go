package run

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Uninstall is one `helm uninstall`: from the latest revision to nothing.
type Uninstall struct {
	Target
	Flags simulate.Flags
	// IgnoreNotFound makes a release that is not installed unchanged.
	IgnoreNotFound bool

	// offline says that not even the records are read, so that nothing is installed.
	offline bool
}

func (u Uninstall) attempt() attempt { return newAttempt(u.Target, plan.Uninstall) }

func (u Uninstall) sides(ctx context.Context, p *Planner, known *secrets.Set) (s sides, err error) {
	if err := checkNamespace(u.Namespace); err != nil {
		return s, err
	}
	deployment := simulate.Deployment{Release: u.release()}
	if !u.offline {
		if s.cluster, deployment, err = p.open(ctx, u.Target, u.Flags); err != nil {
			return s, err
		}
	}
	if u.Flags.DryRun == simulate.DryRunClient {
		s.cluster.api = nil
	}
	s.operation = simulate.Uninstall(deployment)
	if deployment.History.Baseline() == nil {
		if u.IgnoreNotFound {
			return s, nil
		}
		return s, u.notFound()
	}
	// Hooks stay in the cluster whether or not the user asks to see or to run them.
	env := s.cluster.env(u.Target, known)
	env.IncludeTests = true
	if s.from, err = side.Stored(deployment.History.Last, env); err == nil {
		s.from, err = s.from.WithStoredCRDs(deployment.History.Last, env)
	}
	return s, err
}
