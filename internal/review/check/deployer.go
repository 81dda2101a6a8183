package check

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

// uninstalledFirst is renamed, for a whole HelmRelease.
func uninstalledFirst(in *Input) []plan.Finding {
	if in.Operation.UninstallsFirst == "" {
		return nil
	}
	cure := "If that is not meant, keep the release's " + in.Operation.UninstallsFirst + " as it was."
	if in.Operation.UninstallsFirst == "chart" {
		cure = "To upgrade in place, set spec.upgrade.chartNameChangeStrategy to InPlaceUpdate."
	}
	return []plan.Finding{{
		Code: plan.Renamed, Severity: plan.Warning, Fix: advice(cure),
		Message: fmt.Sprintf("The release's %s changes, so Flux uninstalls it first and then installs it anew: every object is deleted, "+
			"also one that looks the same.", in.Operation.UninstallsFirst),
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

// notDeployed is not-applied, for changes that Flux or Argo CD will not act on.
func notDeployed(in *Input) []plan.Finding {
	finding, deployer := plan.Finding{Code: plan.NotApplied, Severity: plan.Warning}, in.Operation.Deployer
	switch {
	case len(in.Undeployed) > 0:
		names := make([]string, len(in.Undeployed))
		for i, object := range in.Undeployed {
			names[i] = diff.Name(object).String()
		}
		unless := ""
		if in.Operation.Previous == nil {
			unless = ", unless its post-renderers have changed"
		}
		finding.Message = fmt.Sprintf("The chart is edited under the same version, %s, with the same values, so Flux does not upgrade the release%s. "+
			"These changes wait for the next upgrade: %s.", in.To.Chart.Version, unless, some(names))
		finding.Fix = advice("Raise the chart's version, or set spec.chart.spec.reconcileStrategy to Revision.")
	case deployer != nil && deployer.Suspended && slices.ContainsFunc(in.Steps, changes):
		finding.Message = "It is suspended, so " + deployer.Name + " makes none of these changes until it is resumed."
		finding.Fix = advice("Take spec.suspend out, here or in what deploys it.")
	default:
		return nil
	}
	return []plan.Finding{finding}
}

func changes(step simulate.Step) bool {
	if step.Stored == nil || step.Desired == nil {
		return step.Managed()
	}
	before, after := step.Sides()
	return !reflect.DeepEqual(merge.Tidy(before), merge.Tidy(after))
}
