package check

import (
	"context"
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

func schema(in *Input, step *simulate.Step) *plan.Finding {
	if step.Definition == nil || step.Failure != nil {
		return nil
	}
	schema, err := step.Definition.Schema(step.Desired.APIVersion)
	if err != nil {
		return &plan.Finding{Code: plan.NotChecked, Severity: plan.Note, Message: "The schema of its CRD cannot be used: " + err.Error()}
	}
	problems := schema.Problems(step.Desired.Fields())
	if len(problems) == 0 {
		problems, _ = schema.Refusals(context.Background(), step.Desired.Fields(), nil)
	}
	if len(problems) == 0 {
		return nil
	}
	return &plan.Finding{
		Code: plan.Schema, Severity: plan.Warning,
		Message: fmt.Sprintf("It does not fit the schema of the CRD %s: %s", step.Definition.Object.Name, in.quote(step, some(problems))),
		Fix:     advice("Correct the chart or its values, or bring the version of the CRD that the chart is written for."),
	}
}
