package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/plan"
)

func unknownKind(_ *Facts, step *Step) *plan.Finding {
	if step.Serving != Unknown {
		return nil
	}
	return &plan.Finding{
		Code: plan.UnknownKind, Severity: plan.Warning,
		Message: fmt.Sprintf("Nothing defines %s (%s). Helm fails unless its CRD is installed first.", step.Desired.Kind, step.Desired.APIVersion),
		Fix:     advice("To have it checked, pass the chart or file with its CRD as --crds-from, or plan both releases with `helm diff2 batch`."),
	}
}
