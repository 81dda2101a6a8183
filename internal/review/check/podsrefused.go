package check

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

func podsRefused(in *Input, step *simulate.Step) *plan.Finding {
	if step.PodsRefused == "" {
		return nil
	}
	finding := &plan.Finding{
		Code: plan.PodsRefused, Severity: plan.Warning,
		Message: "The API server accepts it, but will refuse its pods: " + in.quote(step, step.PodsRefused) + ".",
		Fix:     advice("Change the pods in the chart or its values, or the namespace's level or limits."),
	}
	if step.Part == simulate.InHooks {
		finding.Message += " " + in.deployer() + " waits for this hook until it times out."
	}
	return finding
}
