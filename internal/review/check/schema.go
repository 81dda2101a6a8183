package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

func schema(in *Input, o *simulate.Outcome) *plan.Finding {
	misfit, found := simulate.FactOf[simulate.Misfit](o)
	if !found || o.Failure != nil {
		return nil
	}
	return &plan.Finding{
		Code: plan.Schema, Severity: plan.Warning,
		Message: fmt.Sprintf("It does not fit the schema of the CRD %s: %s", o.Definition.Object.Name, in.quote(o, some(misfit.Problems))),
		Fix:     advice("Correct the chart or its values, or bring the version of the CRD that the chart is written for."),
	}
}
