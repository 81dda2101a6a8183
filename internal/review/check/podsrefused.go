package check

import (
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

func podsRefused(in *Input, o *simulate.Outcome) *plan.Finding {
	pods, refused := simulate.FactOf[simulate.PodsRefused](o)
	if !refused {
		return nil
	}
	finding := &plan.Finding{
		Code: plan.PodsRefused, Severity: plan.Warning,
		Message: "The API server accepts it, but will refuse its pods: " + in.quote(o, in.cause(o, pods.Cause)) + ".",
		Fix:     advice("Change the pods in the chart or its values, or the namespace's level or limits."),
	}
	if o.Part == deploy.InHooks {
		finding.Message += " " + in.Writer + " waits for this hook until it times out."
	}
	return finding
}
