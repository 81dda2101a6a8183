package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func drainBlocked(_ *Input, _ *manifest.Object, blocked serving.DrainBlocked) *plan.Finding {
	pods := "its only pod"
	if blocked.Pods > 1 {
		pods = fmt.Sprintf("any of its %d pods", blocked.Pods)
	}
	cure := "Give it maxUnavailable: 1 and no minAvailable, or run more replicas than it demands."
	if blocked.Unscaled {
		cure = fmt.Sprintf("Give it minAvailable: %d.", blocked.Pods-1)
	}
	return &plan.Finding{
		Code: plan.DrainBlocked, Severity: plan.Warning,
		Message: "It will not allow the eviction of " + pods + ", so draining their nodes hangs, as in an upgrade of the cluster.",
		Fix:     advice(cure),
	}
}
