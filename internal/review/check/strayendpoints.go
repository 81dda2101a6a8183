package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func strayEndpoints(_ *Input, _ *manifest.Object, strays serving.Strays) *plan.Finding {
	when := ""
	if strays.WhileRunning {
		when = " while they run"
	}
	return &plan.Finding{
		Code: plan.StrayEndpoints, Severity: plan.Warning,
		Message: fmt.Sprintf("It selects the pods of %s too%s. They declare no port %d, so the connections that it sends there fail.", shortName(strays.Workload), when, strays.Port),
		Fix:     advice("Give those pods labels that its selector does not match, or give its targetPort as a name that only the serving pods have."),
	}
}
