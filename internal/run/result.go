package run

import (
	"cmp"

	"github.com/helm-diff2/helm-diff2/internal/review"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/review/compare"
	"github.com/helm-diff2/helm-diff2/plan"
)

func (a attempt) wording(s sides) check.Wording {
	return check.Wording{KubeContext: a.Cluster.Context, Source: s.source, Secrets: a.secrets, HideValues: len(a.Diff.Mask) > 0}
}

// named returns a review as the plan of this release.
func (a attempt) named(s sides, r review.Review) Result {
	s.publish(a.secrets)
	result := a.result(r.Status)
	release := &result.Release
	// With no cluster, the context as it was given still tells releases of one name apart.
	release.KubeContext = cmp.Or(s.cluster.context(), release.KubeContext)
	release.From, release.To = s.from.Chart, s.to.Chart
	release.Operation, release.RollbackTo = r.Operation.Name, r.Operation.RollbackTo
	release.Changes, release.Ignored, release.Findings, release.Hooks = r.Changes, r.Ignored, r.Findings, r.Hooks
	release.Rollouts = r.Rollouts
	result.UsedRules, result.Kinds = r.Used, s.kinds()
	if !a.Diff.TextOnly {
		result.compared = &compared{sides: s, flags: a.flags, review: r}
	}
	return result
}

// compared returns the plan for a comparison, which runs nothing.
func (a attempt) compared(s sides, comparison compare.Comparison, findings []plan.Finding) Result {
	return a.named(s, review.OfComparison(s.procedure.Outline(), comparison, findings, a.Diff))
}
