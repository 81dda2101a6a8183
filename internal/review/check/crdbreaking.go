package check

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/plan"
)

func crdBreaking(_ *Input, o *simulate.Outcome) *plan.Finding {
	if !crd.Is(o.Object()) || !o.Written || o.OnlyMetadataChanges() {
		return nil
	}
	breaks := crd.Breaks(o.Sides())
	if len(breaks) == 0 {
		return nil
	}
	return &plan.Finding{
		Code: plan.CRDBreaking, Severity: plan.Warning,
		Message: "Objects that are stored may no longer fit it: " + some(breaks) + ".",
		Fix:     advice("See first that no object of this kind, in any namespace, relies on what it drops."),
	}
}
