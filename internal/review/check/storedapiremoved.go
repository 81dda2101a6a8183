package check

import (
	"fmt"

	"al.essio.dev/pkg/shellescape"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

func storedAPIRemoved(in *Input, step *simulate.Step) *plan.Finding {
	if !step.StoredUnserved {
		return nil
	}
	cure := advice("Install its CRD again, or rewrite the record with the mapkubeapis plugin.")
	if in.Operation.History.Resource != "" && in.Operation.Name == plan.Upgrade {
		cure = fix(cure,
			advice("Or save the values and drop the history: `helm upgrade --install -f` with that file then adopts the live objects."),
			in.helm("get", "values", in.Operation.Release.Name, "-o", "yaml")+" > "+shellescape.Quote(in.Operation.Release.Name+"-values.yaml")+" && "+
				in.kubectl(in.Operation.Release.Namespace, "delete", in.Operation.History.Resource, "-l", "owner=helm,name="+in.Operation.Release.Name))
	}
	return &plan.Finding{
		Code: plan.StoredAPIRemoved, Severity: plan.Blocker, Fix: cure,
		Message: fmt.Sprintf("The stored release has it as %s, which the cluster no longer serves, so Helm cannot read that release.", step.Stored.APIVersion),
	}
}
