package check

import (
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/predict"
	"github.com/helm-diff2/helm-diff2/plan"
)

func apiWarning(in *Input, step *predict.Step) *plan.Finding {
	if step.Outcome == nil || len(step.Outcome.OtherWarnings()) == 0 {
		return nil
	}
	return &plan.Finding{
		Code: plan.APIWarning, Severity: plan.Warning,
		Message: "The API server accepts it, with a warning: " + in.quote(step, strings.Join(step.Outcome.OtherWarnings(), "; ")),
		Fix:     advice("Do in the chart or its values what the warning asks for."),
	}
}
