package check

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func dataLeftBehind(in *Input, _ *manifest.Object, left serving.DataLeftBehind) *plan.Finding {
	claims, them := "The claim "+left.Claims[0]+" stays", "it"
	if len(left.Claims) > 1 {
		claims, them = "The claims "+some(left.Claims)+" stay", "them"
	}
	why := "no pod will mount " + them
	cure := "Mount the old claim (often persistence.existingClaim), or keep the names of the workload and its volume. Otherwise move the data first."
	switch {
	case left.OtherSubPath:
		why, cure = "pods will see only another subPath of "+them, "Keep the subPath as it was, or first move the data into the new one."
	case in.Removes:
		cure = "If the data is no longer needed, delete " + them + " afterwards. A new install under the same names would start on it."
	}
	return &plan.Finding{
		Code: plan.DataLeftBehind, Severity: plan.Warning, Fix: advice(cure),
		Message: claims + ", but " + why + ". What its pods have written there is out of their sight.",
	}
}
