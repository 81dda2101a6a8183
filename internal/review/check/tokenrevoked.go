package check

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func tokenRevoked(in *Input, workload *manifest.Object, revoked serving.TokenRevoked) *plan.Finding {
	cure := "Restart them after the " + in.Command + ":"
	if revoked.Account.Hook != nil {
		cure = "Have the account's hook run only at the install, or restart them after the " + in.Command + ":"
	}
	return &plan.Finding{
		Code: plan.TokenRevoked, Severity: plan.Warning,
		Message: "Its pods keep running while " + shortName(revoked.Account) + " is deleted and made anew. " +
			"The API server then refuses their tokens until the kubelet renews them, which can take most of an hour.",
		Fix: fix(advice(cure), in.restart(workload, revoked.Restart)),
	}
}
