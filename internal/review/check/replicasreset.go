package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func replicasReset(in *Input, workload *manifest.Object, reset serving.ReplicasReset) *plan.Finding {
	message := fmt.Sprintf("It goes from %d replicas to %d, although its manifest does not lower their number", reset.From, reset.To)
	if reset.Autoscaler != nil {
		message += ". It stays short of pods until " + shortName(reset.Autoscaler) + " has scaled it up again"
	}
	return &plan.Finding{
		Code: plan.ReplicasReset, Severity: plan.Warning, Message: message + ".",
		Fix: fix(
			advice(fmt.Sprintf("To keep them, have the manifest set spec.replicas to %d. Or scale it back right after the %s:", reset.From, in.Command)),
			in.kubectl(workload.Namespace, "scale", kubectlName(workload), fmt.Sprintf("--replicas=%d", reset.From))),
	}
}
