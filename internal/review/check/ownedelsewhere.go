package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func ownedElsewhere(in *Input, step *simulate.Step) *plan.Finding {
	owner := merge.ReleaseOf(step.Live.Object)
	if !step.Deleted() || in.Operation.Syncs() || in.Operation.UninstallsFirst != "" || owner.Name == "" || owner == in.Operation.Release {
		return nil
	}
	return &plan.Finding{
		Code: plan.OwnedElsewhere, Severity: plan.Warning, Fix: in.keep(step),
		Message: fmt.Sprintf("It now belongs to the release %s, and Helm deletes it all the same.", owner),
	}
}
