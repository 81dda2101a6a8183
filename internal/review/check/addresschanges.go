package check

import (
	"cmp"

	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func addressChanges(in *Input, _ *manifest.Object, lost serving.AddressLost) *plan.Finding {
	const orPin = ", or reserve the address with your provider and have the new Service ask for it. Otherwise update DNS and allow lists."
	why, cure := "It is deleted", "Keep the Service under its name"+orPin
	switch lost.Why {
	case serving.ServiceMadeAnew:
		why, cure = "It is deleted and made anew", "Undo what has it deleted"+orPin
	case serving.TypeChanges:
		why, cure = "Its type becomes "+lost.Type, "Keep type: LoadBalancer, or first point DNS and clients at what takes its place."
	case serving.AsksForAnother:
		why, cure = "It asks for another address", "Keep the address that it asks for, or update DNS and allow lists."
	}
	if in.HideValues {
		lost.Address = ""
	}
	if in.Removes {
		cure = "First take the address out of DNS, as the provider may give it to someone else."
	}
	return &plan.Finding{
		Code: plan.AddressChanges, Severity: plan.Warning, Fix: advice(cure),
		Message: why + ", so its load balancer gives up " + cmp.Or(lost.Address, "its address") + ". Clients and DNS records that have that no longer reach it.",
	}
}
