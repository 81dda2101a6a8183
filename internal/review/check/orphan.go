package check

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

func orphan(in *Input, step *simulate.Step) *plan.Finding {
	if !step.Leaves() || step.Stays == "" {
		return nil
	}
	return &plan.Finding{
		Code: plan.Orphaned, Severity: plan.Warning,
		Message: "It leaves the release but stays in the cluster: " + step.Stays + ".",
		Fix:     fix(advice("If nothing needs it any more, delete it afterwards."), in.kubectlOn(step, "delete")),
	}
}

// KeepFor is the fix for an orphan that another release of the batch has.
func KeepFor(release string) string {
	return advice("Do not delete it: " + release + " now deploys it.")
}

// Abandoned returns the findings for a release that has left its list. It has no new side but for what is unchecked.
func Abandoned(in Input) []plan.Finding {
	return append([]plan.Finding{{
		Code: plan.Orphaned, Severity: plan.Warning,
		Message: "The release is no longer listed. That does not uninstall it: all its objects stay in the cluster, and nothing updates them.",
		Fix:     fix(advice("To remove it, keep its entry and add `installed: false`, or run:"), in.helm("uninstall", in.Operation.Release.Name)),
	}}, notChecked(&in)...)
}
