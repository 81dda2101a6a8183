package check

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func fieldConflict(in *Input, o *simulate.Outcome) *plan.Finding {
	if !fails(o, merge.Conflict) {
		return nil
	}
	cure := advice("Take the fields out of the chart to leave them to their manager, or overrule it: " + in.Verb + " with --force-conflicts")
	if o.Desired.Hook != nil {
		cure = fix(advice("Helm never forces a hook, so delete it first."), in.kubectlOn(o, "delete"))
	}
	return in.failure(plan.FieldConflict, o, "Server-side apply will fail", cure)
}
