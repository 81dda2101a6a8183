package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/plan"
)

func schema(f *Facts, step *Step) *plan.Finding {
	if step.Definition == nil {
		return nil
	}
	problems, err := step.Definition.Validate(step.Desired)
	if err != nil {
		return &plan.Finding{Code: plan.NotChecked, Severity: plan.Note, Message: "The schema of its CRD cannot be used: " + err.Error()}
	}
	if len(problems) == 0 {
		return nil
	}
	return &plan.Finding{
		Code: plan.Schema, Severity: plan.Warning,
		Message: fmt.Sprintf("It does not fit the schema of the CRD %s: %s", step.Definition.Object.Name, f.quote(step, some(problems))),
		Fix:     advice("Correct the chart or its values, or bring the version of the CRD that the chart is written for."),
	}
}
