package check

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func brokenRoute(_ *Input, route *manifest.Object, broken serving.BrokenRoute) *plan.Finding {
	target := broken.Kind + " " + broken.Name
	if broken.Namespace != route.Namespace {
		target = broken.Kind + " " + broken.Namespace + "/" + broken.Name
	}
	var what string
	switch {
	case broken.Port != "" && broken.Leaves:
		what = "the port " + broken.Port + " of " + target + ", which that loses"
	case broken.Port != "":
		what = "the port " + broken.Port + " of " + target + ", which that does not have"
	case broken.Leaves:
		what = target + ", which is deleted"
	default:
		what = target + ", which does not exist"
	}
	effect := "Requests that it routes there fail"
	if broken.Kind != "Service" {
		effect = "It scales nothing"
	} else if route.Namespace == "" {
		effect = "The API server's calls to it fail"
	}
	cure := "Have it name what will be there."
	if broken.Leaves {
		cure = "Keep the old name and port, or change or remove this object in the same deploy."
	}
	return &plan.Finding{
		Code: plan.BrokenRoute, Severity: plan.Warning, Fix: advice(cure),
		Message: "It names " + what + ". " + effect + unlessOperated(broken.Operated, "that") + ".",
	}
}

func blindMonitor(_ *Input, monitor *manifest.Object, blind serving.BlindMonitor) *plan.Finding {
	target := "Service"
	if monitor.Kind == "PodMonitor" {
		target = "pod"
	}
	why := "Its selector will match no " + target
	if blind.Port != "" {
		why = "No " + target + " that it selects will have a port named " + blind.Port
	}
	return &plan.Finding{
		Code: plan.BrokenRoute, Severity: plan.Warning,
		Message: why + ", so those metrics are no longer scraped.",
		Fix:     advice("Make its selector and port agree with the " + target + "'s labels and port names."),
	}
}
