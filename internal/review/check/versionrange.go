package check

import "github.com/helm-diff2/helm-diff2/plan"

func versionRange(in *Input) (findings []plan.Finding) {
	for _, message := range in.To.Resolved {
		findings = append(findings, plan.Finding{Code: plan.VersionRange, Severity: plan.Note, Message: message})
	}
	return findings
}
