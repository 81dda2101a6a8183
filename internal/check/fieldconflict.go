package check

import (
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func fieldConflict(f *Facts, step *Step) *plan.Finding {
	if refusal := f.refusal(step); refusal == nil || refusal.Reason != merge.Conflict {
		return nil
	}
	cure := advice("Take the fields out of the chart to leave them to their manager, or overrule it: upgrade with --force-conflicts")
	if step.Desired.Hook != nil {
		cure = fix(advice("Helm never forces a hook, so delete it first."), f.kubectlOn(step, "delete"))
	}
	return f.blocker(plan.FieldConflict, step, "Server-side apply will fail", cure)
}
