package check

import "github.com/helm-diff2/helm-diff2/plan"

func apiDeprecated(in *Input) (findings []plan.Finding) {
	for _, gone := range in.goneAPIs {
		if gone.Now {
			continue
		}
		finding := aboutAPI(gone, plan.APIDeprecated)
		finding.Message += " A release that is stored with it cannot be upgraded on such a cluster."
		if gone.Stored {
			finding.Fix = advice("Deploy this change before the cluster is upgraded. Afterwards, no rollback to the old revision will work.")
		}
		findings = append(findings, finding)
	}
	return findings
}
