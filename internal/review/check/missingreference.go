package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

func missingReference(_ *Input, step *simulate.Step) *plan.Finding {
	if len(step.Lacking) == 0 {
		return nil
	}
	lacks := make([]string, len(step.Lacking))
	for i, lack := range step.Lacking {
		lacks[i] = fmt.Sprintf("the %s %s, which %s", lack.Kind, lack.Name, lack.Why)
		if lack.Key != "" {
			lacks[i] = fmt.Sprintf("the key %s of the %s %s, which %s", lack.Key, lack.Kind, lack.Name, lack.Why)
		}
	}
	return &plan.Finding{
		Code: plan.MissingReference, Severity: plan.Warning,
		Message: "Its pods need " + some(lacks) + ".",
		Fix:     advice("Correct the name in the chart or its values, or see that it is there before the pods start."),
	}
}
