package run

import (
	"context"
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/run/rules"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/plan"
)

// WithEdits returns the results of a pull request, with the findings on its edits to the rules before all others.
func WithEdits(pull *rules.PullRequest, results []Result) []Result {
	plans := make([]rules.Plan, len(results))
	for i, result := range results {
		plans[i] = rules.Plan{ID: result.Target.ID(), Release: result.Release, RefusedAtBase: result.refusedAtBase}
	}
	results = slices.Clone(results)
	for i, findings := range pull.Findings(plans) {
		if len(findings) > 0 {
			results[i].Release.Findings = slices.Concat(findings, results[i].Release.Findings)
		}
	}
	return results
}

// teamPolicies are those of --policy, for one unit.
type teamPolicies struct {
	own, atBase admission.OwnPolicies
	err         error
	// baseProblem says why those of the base cannot be applied.
	baseProblem string
}

func (p *Planner) policiesOf(checks deploy.Checks, own source.Rules) (t teamPolicies) {
	t.own, t.err = p.policiesIn(checks.Admission.PolicyPaths)
	var err error
	if t.atBase, err = p.policiesIn(own.BasePolicies); err != nil {
		t.baseProblem = p.plain(err.Error())
	}
	return t
}

// underBasePolicies adds to a result what the policies of the base say, where the pull request edits them.
func (a attempt) underBasePolicies(ctx context.Context, s sides, script deploy.Script, around simulate.Surroundings, result Result) (Result, error) {
	if problem := s.policies.baseProblem; problem != "" {
		// They have never judged anything, and must not stand in the way of their repair.
		return result.with(check.Doubt(side.Unchecked{Message: "The base's policies are not applied: " + problem})), nil
	}
	s.checks.Admission.PolicyPaths, around.Policies = a.Rules.BasePolicies, s.policies.atBase
	simulated, err := simulate.Run(ctx, s.cluster.watched(a.secrets), script, s.checks, around)
	if err != nil {
		return Result{}, err
	}
	findings, err := check.Run(ctx, simulated, a.wording(s))
	for _, finding := range findings {
		isKnown := slices.ContainsFunc(result.Release.Findings, func(f plan.Finding) bool { return reflect.DeepEqual(f, finding) })
		if finding.Code != plan.Policy || isKnown {
			continue
		}
		result.refusedAtBase = append(result.refusedAtBase, finding)
		if finding.Severity != plan.Blocker {
			result = result.with(finding)
			continue
		}
		result.Release.Status, result.Release.Findings = plan.Blocked, slices.Concat([]plan.Finding{finding}, result.Release.Findings)
	}
	return result, err
}
