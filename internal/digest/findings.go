package digest

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/plan"
)

// Finding stands for all findings of one severity that have the same message.
type Finding struct {
	Code    plan.Code
	Message string
	// Objects is empty for a finding about the whole release.
	Objects []plan.Object
	// Fixes has each different fix once.
	Fixes []string
}

func groupFindings(findings []plan.Finding, severity plan.Severity) []Finding {
	var groups []Finding
	positions := map[string]int{}
	for _, finding := range findings {
		if finding.Severity != severity {
			continue
		}
		if _, seen := positions[finding.Message]; !seen {
			positions[finding.Message] = len(groups)
			groups = append(groups, Finding{Code: finding.Code, Message: finding.Message})
		}
		group := &groups[positions[finding.Message]]
		if finding.Object != nil {
			group.Objects = append(group.Objects, *finding.Object)
		}
		if finding.Fix != "" && !slices.Contains(group.Fixes, finding.Fix) {
			group.Fixes = append(group.Fixes, finding.Fix)
		}
	}
	return groups
}

func notes(findings []plan.Finding) []Finding {
	others := slices.DeleteFunc(slices.Clone(findings), func(finding plan.Finding) bool { return finding.Code == plan.Restarts })
	return groupFindings(others, plan.Note)
}

func restarts(findings []plan.Finding) []plan.Object {
	var workloads []plan.Object
	for _, finding := range findings {
		if finding.Code == plan.Restarts && finding.Object != nil {
			workloads = append(workloads, *finding.Object)
		}
	}
	return workloads
}
