package check

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/plan"
)

func crdBreaking(in *Input, step *simulate.Step) *plan.Finding {
	if !crd.Is(step.Object()) || !in.Operation.Writes(*step) || step.OnlyMetadataChanges() {
		return nil
	}
	breaks := crd.Breaks(step.Abridged().Sides())
	if len(breaks) == 0 {
		return nil
	}
	return &plan.Finding{
		Code: plan.CRDBreaking, Severity: plan.Warning,
		Message: "Objects that are stored may no longer fit it: " + some(breaks) + ".",
		Fix:     advice("See first that no object of this kind, in any namespace, relies on what it drops."),
	}
}
