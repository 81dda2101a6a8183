package check

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/plan"
)

func apiWarning(in *Input, o *simulate.Outcome) *plan.Finding {
	var warnings []string
	if o.Merged != nil {
		warnings = o.Merged.OtherWarnings()
	}
	for _, verdict := range simulate.FactsOf[simulate.PolicyWarns](o) {
		warnings = append(warnings, "Validation failed for "+policyWithBinding(admission.Verdict(verdict))+": "+verdict.Message)
	}
	if len(warnings) == 0 {
		return nil
	}
	return &plan.Finding{
		Code: plan.APIWarning, Severity: plan.Warning,
		Message: "The API server accepts it, with a warning: " + in.quote(o, strings.Join(slices.Compact(warnings), "; ")),
		Fix:     advice("Do in the chart or its values what the warning asks for."),
	}
}
