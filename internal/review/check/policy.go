package check

import (
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/plan"
)

// policy gives a finding for each rule of --policy that an object breaks, so that each can be read and mended alone.
func policy(in *Input) (findings []plan.Finding) {
	for i := range in.Outcomes {
		o := &in.Outcomes[i]
		for _, verdict := range simulate.FactsOf[simulate.OwnVerdict](o) {
			object, verb := diff.Name(o.Object()), "refuses"
			finding := plan.Finding{Code: plan.Policy, Severity: plan.Blocker, Object: &object, Fix: advice("Correct the chart or its values, or the policy.")}
			if verdict.Warns {
				finding.Severity, verb = plan.Warning, "warns of"
			}
			what := "it"
			if o.Desired == nil {
				what = "its deletion"
			}
			message := strings.TrimSuffix(in.quote(o, verdict.Message), ".")
			finding.Message = "The policy " + verdict.Policy + " " + verb + " " + what + ": " + message + "."
			if verdict.Unless.Kind != admission.NoDoubt {
				finding.Severity = plan.Warning
				finding.Message += " It passes only if " + in.condition(verdict.Unless) + "."
			}
			findings = append(findings, finding)
		}
	}
	return findings
}
