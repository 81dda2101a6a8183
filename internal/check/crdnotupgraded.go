package check

import (
	"github.com/helm-diff2/helm-diff2/plan"
)

func crdNotUpgraded(f *Facts, step *Step) *plan.Finding {
	if !step.Outdated {
		return nil
	}
	message := "The chart's crds/ has another definition than the cluster, and Helm will leave the cluster's as it is."
	if step.Live == nil {
		message = "It is in the chart's crds/ but not in the cluster, and an upgrade never applies crds/."
	}
	return &plan.Finding{Code: plan.CRDNotUpgraded, Severity: plan.Warning, Message: message, Fix: f.applyCRDs()}
}
