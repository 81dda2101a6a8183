package check

import (
	"fmt"

	"al.essio.dev/pkg/shellescape"

	"github.com/helm-diff2/helm-diff2/plan"
)

func storedAPIRemoved(f *Facts, step *Step) *plan.Finding {
	if !step.StoredUnserved {
		return nil
	}
	cure := advice("Install its CRD again, or rewrite the record with the mapkubeapis plugin.")
	if f.StoreResource != "" && f.Operation == plan.Upgrade {
		cure = fix(cure,
			advice("Or save the values and drop the history: `helm upgrade --install -f` with that file then adopts the live objects."),
			f.helm("get", "values", f.Release.Name, "-o", "yaml")+" > "+shellescape.Quote(f.Release.Name+"-values.yaml")+" && "+
				f.kubectl(f.Release.Namespace, "delete", f.StoreResource, "-l", "owner=helm,name="+f.Release.Name))
	}
	return &plan.Finding{
		Code: plan.StoredAPIRemoved, Severity: plan.Blocker, Fix: cure,
		Message: fmt.Sprintf("The stored release has it as %s, which the cluster no longer serves, so Helm cannot read that release.", step.Stored.APIVersion),
	}
}
