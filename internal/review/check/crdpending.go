package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/plan"
)

func crdPending(_ *Input, step *simulate.Step) *plan.Finding {
	if step.Serving != simulate.Pending {
		return nil
	}
	from := step.Definition.From
	if step.Definition.Origin == crd.OtherRelease {
		from = "the release " + from
	}
	return &plan.Finding{
		Code: plan.CRDPending, Severity: plan.Note,
		Message: fmt.Sprintf("The cluster does not serve %s yet; its CRD comes first, from %s. It was checked against that schema, not by the server.", step.Desired.APIVersion, from),
	}
}
