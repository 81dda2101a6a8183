package check

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func passwordMismatch(_ *Input, _ *manifest.Object, mismatch serving.PasswordMismatch) *plan.Finding {
	return &plan.Finding{
		Code: plan.PasswordMismatch, Severity: plan.Warning,
		Message: "The value of " + some(mismatch.Variables) + " changes, which the database reads only when its volume is empty. The claim " +
			mismatch.Claim + " keeps the old password, so clients that get the new one are refused.",
		Fix: advice("Keep the old password in the values, or change it inside the database right before the deploy."),
	}
}
