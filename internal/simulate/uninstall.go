package simulate

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Uninstall returns what `helm uninstall` does. For a release that is not installed, that is nothing.
func Uninstall(d Deployment) Operation {
	if d.Deployer != nil {
		return d.removedByDeployer()
	}
	if d.History.Baseline() == nil {
		return Operation{Deployment: Deployment{Release: d.Release}, Name: plan.Uninstall}
	}
	return Operation{
		Deployment: d, Name: plan.Uninstall, Command: "uninstall", Events: []string{"pre-delete", "post-delete"},
		// Helm 4 applies these hooks on the server, however the release was written.
		Method:        merge.Method{ServerSide: d.Helm.Major() >= 4},
		ChangesRecord: true, Removes: true,
	}
}
