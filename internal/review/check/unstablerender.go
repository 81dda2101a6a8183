package check

import (
	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/plan"
)

func unstableRender(in *Input) []plan.Finding {
	message := "It differs between two renders (a random or clock value), so every upgrade changes it, and not to what is shown here."
	cure := "Give the value in the chart's values, or have the template keep the live one with lookup."
	if in.KeepsNoRecord {
		message = "It differs between two renders (a random or clock value), and lookup finds nothing under " + in.Deployer +
			". So every sync changes it, and not to what is shown here."
		cure = "Give the value in the chart's values, or name the field in ignoreDifferences and set the sync option RespectIgnoreDifferences=true."
	}
	var findings []plan.Finding
	for _, position := range in.To.Unstable {
		findings = append(findings, plan.Finding{
			Code: plan.UnstableRender, Severity: plan.Warning, Object: new(diff.Name(in.To.Objects[position])), Message: message, Fix: advice(cure),
		})
	}
	return findings
}
