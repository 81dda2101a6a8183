// Package run takes one release, or a batch in its order, through the stages from two sides to a plan.
package run

import (
	"context"
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/review"
	"github.com/helm-diff2/helm-diff2/internal/review/images"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// Target names a release, and says where it is and how to compare it.
type Target = source.Target

// Planner makes plans. Connections, discovery and charts are shared among them. It is safe for concurrent use.
type Planner struct {
	tools    source.Tools
	policies memo.Map[string, admission.OwnPolicies]
	images   images.Checker
}

// New returns a planner. It does nothing until it is asked for a plan.
func New(tools source.Tools) *Planner { return &Planner{tools: tools} }

// Request is a command's part in a plan: it chooses the two sides and the procedure.
type Request interface {
	// attempt names the plan, also for when it fails.
	attempt() attempt
	sides(ctx context.Context, p *Planner, known *secrets.Set) (sides, error)
}

// Plan plans one release.
func (p *Planner) Plan(ctx context.Context, request Request) Result {
	a := request.attempt()
	return a.run(ctx, func(ctx context.Context) (Result, error) {
		s, err := request.sides(ctx, p, a.secrets)
		if err != nil {
			return Result{}, err
		}
		s.policies, s.images = p.policiesOf(s.checks, a.Rules), &p.images
		return a.stages(ctx, s.scoped(nil), simulate.Surroundings{})
	})
}

// stages is the way from two sides to a plan, for every command and every format.
func (a attempt) stages(ctx context.Context, s sides, around simulate.Surroundings) (Result, error) {
	if s.policies.err != nil {
		return Result{}, s.policies.err
	}
	around.Pending, around.Deployed, around.Policies = s.pending, s.deployed, s.policies.own
	script := s.procedure.Script(s.from, s.to)
	simulated, err := simulate.Run(ctx, s.cluster.watched(a.secrets), script, s.checks, around)
	if err != nil {
		return Result{}, err
	}
	reviewed, err := review.Of(ctx, simulated, review.Options{
		Rules: a.Diff, Wording: a.wording(s), LastDeployed: s.lastDeployed, Revision: s.revision, ForAnyCluster: s.ofCommits,
	})
	if err != nil {
		return Result{}, err
	}
	result := a.named(s, reviewed)
	result.Release, result.effects = a.explained(ctx, s, a.withExisting(ctx, s, result.Release)), simulated.Effects
	if result, err = a.withImages(ctx, s, simulated, result); err != nil {
		return Result{}, err
	}
	if len(a.Rules.BasePolicies) > 0 {
		return a.underBasePolicies(ctx, s, script, around, result)
	}
	return result, nil
}

// policiesIn reads and compiles those of --policy, once for all releases.
func (p *Planner) policiesIn(paths []string) (admission.OwnPolicies, error) {
	if len(paths) == 0 {
		return admission.OwnPolicies{}, nil
	}
	return p.policies.Get(fmt.Sprintf("%q", paths), func() (admission.OwnPolicies, error) {
		for _, path := range paths {
			if err := p.tools.Loader.Guard().CheckAll(path, ""); err != nil {
				return admission.OwnPolicies{}, err
			}
		}
		return admission.ReadPolicies(paths)
	})
}
