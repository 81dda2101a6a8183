package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/plan"
)

func apiRemoved(in *Input) (findings []plan.Finding) {
	for _, gone := range in.goneAPIs {
		if !gone.Now {
			continue
		}
		finding := aboutAPI(gone, plan.APIRemoved)
		switch {
		case gone.Stored:
			// The stored release may have been rewritten since, which the old side cannot show.
			finding.Code = plan.StoredAPIRemoved
			finding.Message += " If the deployed release still has it so, Helm cannot read that release."
			finding.Fix = advice("Rewrite the release's record with the mapkubeapis plugin first.")
		case in.To.KubeVersionAssumed:
			finding.Message += " " + in.Writer + " fails on such a cluster; pass --kube-version to say which yours is."
		case gone.Object.Hook == nil || in.RunsHook(gone.Object):
			finding.Severity = plan.Blocker
		}
		findings = append(findings, finding)
	}
	return findings
}

func aboutAPI(gone goneAPI, code plan.Code) plan.Finding {
	object, lead := diff.Name(gone.Object), "It is"
	if gone.Stored {
		lead = "The old release has it as"
	}
	message := fmt.Sprintf("%s %s, which Kubernetes no longer serves from %s on", lead, object.APIVersion, gone.Removed)
	finding := plan.Finding{
		Code: code, Severity: plan.Warning, Object: &object,
		Message: message + "; nothing replaces it.", Fix: advice("Switch it off in the values, or take it out of the chart."),
	}
	if gone.Replacement != "" {
		finding.Message = message + "; " + gone.Replacement + " replaces it."
		finding.Fix = advice("Use a version of the chart that writes " + gone.Replacement + ".")
	}
	return finding
}
