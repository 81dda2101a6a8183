package check

import (
	"fmt"

	"al.essio.dev/pkg/shellescape"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

func storedAPIRemoved(in *Input, o *simulate.Outcome) *plan.Finding {
	if _, unserved := simulate.FactOf[simulate.StoredUnserved](o); !unserved {
		return nil
	}
	cure := advice("Install its CRD again, or rewrite the record with the mapkubeapis plugin.")
	if in.Records != "" && in.Name == plan.Upgrade {
		cure = fix(cure,
			advice("Or save the values and drop the history: `helm upgrade --install -f` with that file then adopts the live objects."),
			in.helm("get", "values", in.Release.Name, "-o", "yaml")+" > "+shellescape.Quote(in.Release.Name+"-values.yaml")+" && "+
				in.kubectl(in.Release.Namespace, "delete", in.Records, "-l", "owner=helm,name="+in.Release.Name))
	}
	return &plan.Finding{
		Code: plan.StoredAPIRemoved, Severity: plan.Blocker, Fix: cure,
		Message: fmt.Sprintf("The stored release has it as %s, which the cluster no longer serves, so Helm cannot read that release.", o.Stored.APIVersion),
	}
}
