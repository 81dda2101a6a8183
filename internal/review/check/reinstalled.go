package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/plan"
)

// reinstalled is renamed, for a whole release.
func reinstalled(in *Input) []plan.Finding {
	change, found := deploy.Find[deploy.Reinstalled](in.Notes)
	if !found {
		return nil
	}
	cure := "If that is not meant, keep the release's " + change.Changed + " as it was."
	if change.InPlace != "" {
		cure = "To upgrade in place, set " + change.InPlace + "."
	}
	return []plan.Finding{{
		Code: plan.Renamed, Severity: plan.Warning, Fix: advice(cure),
		Message: fmt.Sprintf("The release's %s changes, so %s uninstalls it first and then installs it anew: every object is deleted, "+
			"also one that looks the same.", change.Changed, in.Deployer),
	}}
}

// MovedDeployer is renamed, for a HelmRelease or a Kustomization that one Kustomization prunes and another applies.
func MovedDeployer(object, from, to plan.Object) plan.Finding {
	return plan.Finding{
		Code: plan.Renamed, Severity: plan.Warning,
		Message: fmt.Sprintf("%s moves from %s to %s. If Flux prunes it before it has applied it anew, all that it deploys is deleted and made again.", object, from, to),
		Fix:     advice("First deploy it with the annotation kustomize.toolkit.fluxcd.io/prune: disabled, and move it in a later change."),
	}
}
