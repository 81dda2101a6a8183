package check

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

func apiWarning(in *Input, step *simulate.Step) *plan.Finding {
	warnings := step.Warnings
	if step.Outcome != nil {
		warnings = append(step.Outcome.OtherWarnings(), warnings...)
	}
	if len(warnings) == 0 {
		return nil
	}
	return &plan.Finding{
		Code: plan.APIWarning, Severity: plan.Warning,
		Message: "The API server accepts it, with a warning: " + in.quote(step, strings.Join(slices.Compact(warnings), "; ")),
		Fix:     advice("Do in the chart or its values what the warning asks for."),
	}
}
