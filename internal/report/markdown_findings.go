package report

import (
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// markdownFindings adds the errors, blockers and warnings of all releases. digests has one for each release.
func markdownFindings(c *comment, p plan.Plan, digests []digest.Digest) {
	failures := &section{text: "\n### Errors\n\n"}
	for _, release := range p.Releases {
		if release.Status == plan.Failed {
			c.add(failures, rankBlocker, "error", "- "+code(qualifiedName(p, release))+" has no plan:\n"+fenced("text", clip(release.Error, 1000), "  "))
		}
	}
	add := func(in *section, rank rank, noun string, release plan.Release, findings []digest.Finding) {
		where := ""
		if len(p.Releases) > 1 {
			where = " in " + code(qualifiedName(p, release))
		}
		for _, finding := range findings {
			c.add(in, rank, noun, "- "+findingLine(finding, where)+"\n")
			if len(finding.Fixes) > 0 {
				c.add(in, rankFix, "suggested command", fenced("sh", strings.Join(finding.Fixes, "\n"), "  "))
			}
		}
	}
	blockers, warnings := &section{text: "\n### Blockers\n\n"}, &section{text: "\n### Warnings\n\n"}
	for i, release := range p.Releases {
		add(blockers, rankBlocker, "blocker", release, digests[i].Blockers)
	}
	for i, release := range p.Releases {
		add(warnings, rankWarning, "warning", release, digests[i].Warnings)
	}
}

func findingLine(finding digest.Finding, where string) string {
	subject := strings.TrimSpace("**" + code(string(finding.Code)) + "** " + list(finding.Objects, 10, objectCode))
	return subject + where + ": " + prose(finding.Message)
}

func noteLine(note digest.Finding) string { return strings.TrimSpace(findingLine(note, "")) }
