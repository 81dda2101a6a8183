package check

import (
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/plan"
)

// policy gives a finding for each rule of --policy that an object breaks, so that each can be read and mended alone.
func policy(in *Input) (findings []plan.Finding) {
	for i := range in.Steps {
		step := &in.Steps[i]
		for _, verdict := range step.OwnVerdicts {
			object, verb := diff.Name(step.Object()), "refuses"
			finding := plan.Finding{Code: plan.Policy, Severity: plan.Blocker, Object: &object, Fix: advice("Correct the chart or its values, or the policy.")}
			if verdict.Warns {
				finding.Severity, verb = plan.Warning, "warns of"
			}
			what := "it"
			if step.Desired == nil {
				what = "its deletion"
			}
			message := strings.TrimSuffix(in.quote(step, verdict.Message), ".")
			finding.Message = "The policy " + verdict.Policy + " " + verb + " " + what + ": " + message + "."
			if verdict.Unless != "" {
				finding.Severity = plan.Warning
				finding.Message += " It passes only if " + verdict.Unless + "."
			}
			findings = append(findings, finding)
		}
	}
	return findings
}
