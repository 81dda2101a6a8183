// Package run runs the stages from two sides to a plan, for one release and for a batch in order.
package run

import (
	"context"
	"time"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/review/compare"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Target names a release, and says how to compare.
type Target struct {
	Name, Namespace string
	// Environment is the helmfile's, if one was named.
	Environment string
	// DeclaredBy is set for an entry of Flux or Argo CD.
	DeclaredBy   *plan.Object
	Cluster      cluster.Settings
	Repositories helm.Settings
	// Dir is the absolute path of the folder in which Helm would run, or empty for the working folder.
	Dir string
	// Timeout bounds each stage of a plan; 0 sets no bound.
	Timeout time.Duration

	Diff         diff.Options
	IncludeTests bool
	// Explain says that the report tells why the release changes, which may take further renders.
	Explain bool
}

func (t Target) release() merge.Release { return merge.Release{Namespace: t.Namespace, Name: t.Name} }

// Request is a command's part in a plan: it chooses the two sides and the operation.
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
		policies, err := p.policiesIn(s.operation.Flags.Admission.PolicyPaths)
		if err != nil {
			return Result{}, err
		}
		return a.stages(ctx, s.scoped(nil), simulate.Surroundings{Policies: policies})
	})
}

// stages is the way from two sides to a plan, for every command and every format.
func (a attempt) stages(ctx context.Context, s sides, around simulate.Surroundings) (Result, error) {
	around.Pending, around.Deployed = s.pending, s.deployed
	prediction, err := simulate.Run(ctx, s.cluster.watched(a.secrets), s.operation, s.from, s.to, around)
	if err != nil {
		return Result{}, err
	}
	comparison := compare.Of(prediction, s.from, s.lastDeployed)
	findings := check.Run(check.Input{From: s.from, To: s.to, Prediction: prediction, Wording: a.wording(s)})
	s.operation.ChangesRecord = prediction.Operation.ChangesRecord
	result := a.present(s, comparison, findings)
	result.Release = a.explained(ctx, s, result.Release)
	result.Release.Hooks, result.effects = prediction.Hooks(), prediction.Effects()
	return result, nil
}
