package check

import (
	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/plan"
)

func unstableRender(in *Input) []plan.Finding {
	var findings []plan.Finding
	for _, position := range in.To.Unstable {
		object := diff.Name(in.To.Objects[position])
		findings = append(findings, plan.Finding{
			Code: plan.UnstableRender, Severity: plan.Warning, Object: &object,
			Message: "It differs between two renders (a random or clock value), so every upgrade changes it, and not to what is shown here.",
			Fix:     advice("Give the value in the chart's values, or have the template keep the live one with lookup."),
		})
	}
	return findings
}
