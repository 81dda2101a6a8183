package check

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func fieldConflict(in *Input, step *simulate.Step) *plan.Finding {
	if !fails(step, merge.Conflict) {
		return nil
	}
	cure := advice("Take the fields out of the chart to leave them to their manager, or overrule it: " + in.Operation.Verb() + " with --force-conflicts")
	if step.Desired.Hook != nil {
		cure = fix(advice("Helm never forces a hook, so delete it first."), in.kubectlOn(step, "delete"))
	}
	return in.failure(plan.FieldConflict, step, "Server-side apply will fail", cure)
}
