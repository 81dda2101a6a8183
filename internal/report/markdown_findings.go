package report

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/plan"
)

func markdownFindings(c *comment, p plan.Plan, severity plan.Severity) {
	in, rank := &section{text: "\n### Warnings\n\n"}, rankWarning
	if severity == plan.Blocker {
		in, rank = &section{text: "\n### Blockers\n\n"}, rankBlocker
		failures := &section{text: "\n### Errors\n\n"}
		for _, release := range p.Releases {
			if release.Status == plan.Failed {
				c.add(failures, rank, "error", "- "+code(qualifiedName(p, release))+" has no plan:\n"+fenced("text", clip(release.Error, 1000), "  "))
			}
		}
	}
	for _, release := range p.Releases {
		where := ""
		if len(p.Releases) > 1 {
			where = " in " + code(qualifiedName(p, release))
		}
		for _, group := range alike(release.Findings, severity) {
			c.add(in, rank, string(severity), group.line(where))
			if len(group.fixes) > 0 {
				c.add(in, rankFix, "suggested command", fenced("sh", strings.Join(group.fixes, "\n"), "  "))
			}
		}
	}
}

// findingGroup is the findings that differ only in their object.
type findingGroup struct {
	plan.Finding
	objects, fixes []string
}

func alike(findings []plan.Finding, severity plan.Severity) []*findingGroup {
	var groups []*findingGroup
	byMessage := map[string]*findingGroup{}
	for _, finding := range findings {
		if finding.Severity != severity {
			continue
		}
		group := byMessage[finding.Message]
		if group == nil {
			group = &findingGroup{Finding: finding}
			groups, byMessage[finding.Message] = append(groups, group), group
		}
		if finding.Object != nil {
			group.objects = append(group.objects, finding.Object.String())
		}
		if finding.Fix != "" && !slices.Contains(group.fixes, finding.Fix) {
			group.fixes = append(group.fixes, finding.Fix)
		}
	}
	return groups
}

func (g *findingGroup) line(where string) string {
	return strings.TrimSpace("- **"+code(string(g.Code))+"** "+list(g.objects, 10, code)) + where + ": " + prose(g.Message) + "\n"
}
