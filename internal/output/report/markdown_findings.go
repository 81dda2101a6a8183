package report

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

const (
	// So many objects of a finding are named before the fold.
	mostObjects = 5
	// Of equal findings, so many fixes are kept as long as any.
	mostFixes = 3
)

func markdownErrors(c *comment, p plan.Plan) {
	failures := &section{text: "\n### Errors\n\n"}
	for _, release := range p.Releases {
		if release.Status == plan.Failed {
			c.add(failures, rankBlocker, "error", "- "+code(qualifiedName(p, release))+" has no plan:\n"+fenced("text", clip(release.Error, 1000), "  "))
		}
	}
}

// markdownRuleEdits adds those, as all that follows depends on them, and returns the other findings.
func markdownRuleEdits(c *comment, p plan.Plan, findings []digest.Finding) []digest.Finding {
	edits := 0
	for edits < len(findings) && findings[edits].Code == plan.RulesChanged {
		edits++
	}
	markdownFindingsUnder(c, "Edits to the rules", p, findings[:edits], plan.Warning)
	return findings[edits:]
}

// markdownFindings adds those of one severity.
func markdownFindings(c *comment, p plan.Plan, findings []digest.Finding, severity plan.Severity) {
	markdownFindingsUnder(c, capital(string(severity))+"s", p, findings, severity)
}

func markdownFindingsUnder(c *comment, title string, p plan.Plan, findings []digest.Finding, severity plan.Severity) {
	v, noun := markdownVoice(), string(severity)
	rank := map[plan.Severity]rank{plan.Blocker: rankBlocker, plan.Warning: rankWarning, plan.Note: rankNote}[severity]
	in := &section{text: "\n### " + title + "\n\n"}
	for i, finding := range findings {
		if finding.Severity != severity {
			continue
		}
		lead, message := "- **"+code(string(finding.Code))+"**"+acceptance(finding), ": "+prose(finding.Message)+"\n"
		// On a further page, the item is opened again above what is left of it.
		item := &section{parent: in, text: lead + message}
		var unnamed []plan.Object
		for _, subject := range finding.Subjects {
			named := v.subject(p, subject, mostObjects)
			if len(finding.Subjects) == 1 {
				item.text = strings.TrimSpace(lead+" "+named) + message
				c.add(item, rank, noun, "")
			} else {
				c.add(item, rank, noun, "  - "+named+"\n")
			}
			unnamed = append(unnamed, subject.Objects[min(mostObjects, len(subject.Objects)):]...)
		}
		for objects := range slices.Chunk(unnamed, 200) {
			c.add(item, rankNote, "list", indented(details(count(len(objects), "more object"), v.objects(objects, len(objects))+"\n")))
		}
		// Findings of one code often share a fix, which then follows the last of them.
		if next := findings[i+1:]; len(next) == 0 || next[0].Code != finding.Code || next[0].Severity != severity || !slices.Equal(next[0].Fixes, finding.Fixes) {
			markdownFixes(c, item, finding.Fixes)
		}
	}
}

func markdownFixes(c *comment, item *section, fixes []string) {
	if whole := strings.Join(fixes, "\n"); !isLong(whole) {
		if whole != "" {
			c.add(item, rankFix, "suggested command", fenced("sh", whole, "  "))
		}
		return
	}
	folded := func(fixes []string) string {
		return indented(details("How to fix it: "+count(len(linesOf(fixes)), "line"), fenced("sh", strings.Join(fixes, "\n"), "")))
	}
	p := c.add(item, rankFix, "suggested command", folded(fixes))
	if len(fixes) > mostFixes {
		p.short, p.shortened = folded(fixes[:mostFixes]), "fix ending"
	}
}

// indented puts a block into the item of a list. The empty line ends its HTML.
func indented(block string) string {
	return strings.ReplaceAll("\n  "+strings.ReplaceAll(strings.Trim(block, "\n"), "\n", "\n  ")+"\n\n", "\n  \n", "\n\n")
}
