package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/plan"
)

func crdPending(_ *Input, o *simulate.Outcome) *plan.Finding {
	if o.Serving != simulate.Pending {
		return nil
	}
	from := o.Definition.From
	if o.Definition.Origin == crd.OtherRelease {
		from = "the release " + from
	}
	return &plan.Finding{
		Code: plan.CRDPending, Severity: plan.Note,
		Message: fmt.Sprintf("The cluster does not serve %s yet; its CRD comes first, from %s. It was checked against that schema, not by the server.", o.Desired.APIVersion, from),
	}
}
