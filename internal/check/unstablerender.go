package check

import (
	"github.com/helm-diff2/helm-diff2/plan"
)

func unstableRender(f *Facts) []plan.Finding {
	var findings []plan.Finding
	for _, object := range f.Unstable {
		findings = append(findings, plan.Finding{
			Code: plan.UnstableRender, Severity: plan.Warning, Object: &object,
			Message: "It differs between two renders (a random or clock value), so every upgrade changes it, and not to what is shown here.",
			Fix:     advice("Give the value in the chart's values, or have the template keep the live one with lookup."),
		})
	}
	return findings
}
