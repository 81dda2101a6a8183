package check

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func staleConfig(in *Input, workload *manifest.Object, stale serving.StaleConfig) *plan.Finding {
	var sources []string
	for _, source := range stale.Sources {
		sources = append(sources, shortName(source))
	}
	cure := "Put a checksum of what they read into the annotations of the pod template, or restart them after the " + in.Command + ":"
	if stale.Restart.ByDeleting != nil {
		cure = "A rollout may not replace these pods. Delete them after the " + in.Command + ", one by one, or all at once:"
	}
	return &plan.Finding{
		Code: plan.StaleConfig, Severity: plan.Warning,
		Message: "Its pods read " + some(sources) + " only at their start, and nothing restarts them. They keep the old values, and any pod that starts later gets the new.",
		Fix:     fix(advice(cure), in.restart(workload, stale.Restart)),
	}
}

// restart returns the command that has the pods of a workload start again.
func (in *Input) restart(workload *manifest.Object, how serving.Restart) string {
	switch {
	case workload.Kind == "Pod":
		return advice("Nothing makes a bare Pod again: delete it, and deploy once more.")
	case how.ByDeleting != nil:
		return in.kubectl(workload.Namespace, "delete", "pods", "--selector="+labels.Set(how.ByDeleting).String())
	}
	return in.kubectl(workload.Namespace, "rollout", "restart", kubectlName(workload))
}
