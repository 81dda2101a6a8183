package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

func unknownKind(in *Input, step *simulate.Step) *plan.Finding {
	if step.Serving != simulate.Unknown {
		return nil
	}
	if !in.Operation.RendersChart {
		return &plan.Finding{
			Code: plan.StoredAPIRemoved, Severity: plan.Blocker,
			Message: fmt.Sprintf("The revision has it as %s, which the cluster no longer serves, so Helm cannot write it.", step.Desired.APIVersion),
			Fix:     advice("Install its CRD again, or choose another revision."),
		}
	}
	return &plan.Finding{
		Code: plan.UnknownKind, Severity: plan.Warning,
		Message: fmt.Sprintf("Nothing defines %s (%s). %s fails unless its CRD is installed first.", step.Desired.Kind, step.Desired.APIVersion, in.deployer()),
		Fix:     advice("To have it checked, pass the chart or file with its CRD as --crds-from, or plan both releases with `helm diff2 batch`."),
	}
}
