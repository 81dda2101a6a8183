package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

func unknownKind(in *Input, o *simulate.Outcome) *plan.Finding {
	if o.Serving != simulate.Unknown {
		return nil
	}
	if !in.RendersChart {
		return &plan.Finding{
			Code: plan.StoredAPIRemoved, Severity: plan.Blocker,
			Message: fmt.Sprintf("The revision has it as %s, which the cluster no longer serves, so Helm cannot write it.", o.Desired.APIVersion),
			Fix:     advice("Install its CRD again, or choose another revision."),
		}
	}
	if needed, found := deploy.Find[deploy.NeedsServedKind](o.Notes); found && !in.Checks.DisableValidation {
		return &plan.Finding{
			Code: plan.UnknownKind, Severity: plan.Blocker,
			Message: fmt.Sprintf("Nothing defines %s (%s), so the %s fails before it writes anything.", o.Desired.Kind, o.Desired.APIVersion, in.Command),
			Fix:     advice("Install its CRD first. If an earlier wave brings that about, give the object the sync option " + needed.Waiver + "."),
		}
	}
	return &plan.Finding{
		Code: plan.UnknownKind, Severity: plan.Warning,
		Message: fmt.Sprintf("Nothing defines %s (%s). %s fails unless its CRD is installed first.", o.Desired.Kind, o.Desired.APIVersion, in.Writer),
		Fix:     advice("To have it checked, pass the chart or file with its CRD as --crds-from, or plan both releases with `helm diff2 batch`."),
	}
}
