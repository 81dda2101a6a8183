package check

import (
	"github.com/helm-diff2/helm-diff2/internal/predict"
	"github.com/helm-diff2/helm-diff2/plan"
)

func orphan(in *Input, step *predict.Step) *plan.Finding {
	if !step.Leaves() || step.Stays == "" {
		return nil
	}
	return &plan.Finding{
		Code: plan.Orphaned, Severity: plan.Warning,
		Message: "It leaves the release but stays in the cluster: " + step.Stays + ".",
		Fix:     fix(advice("If nothing needs it any more, delete it afterwards."), in.kubectlOn(step, "delete")),
	}
}
