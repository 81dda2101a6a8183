package report

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// findings writes those of the severities, and before blockers the errors.
func (r review) findings(v voice, severities ...plan.Severity) {
	for _, release := range r.plan.Releases {
		if release.Status == plan.Failed && severities[0] == plan.Blocker {
			r.WriteString("\n" + r.paint(red, "ERROR") + " " + v.code(qualifiedName(r.plan, release)) + " has no plan:\n")
			r.verbatim(strings.Split(release.Error, "\n"))
		}
	}
	if len(r.plan.Releases) == 1 {
		v.namespace = r.plan.Releases[0].Namespace
	}
	findings := slices.DeleteFunc(findingsToList(r.plan), func(f digest.Finding) bool { return !slices.Contains(severities, f.Severity) })
	if len(findings) > 0 {
		r.WriteString("\n")
	}
	for i, finding := range findings {
		subjects := each(finding.Subjects, func(subject digest.Subject) string { return v.subject(r.plan, subject, len(subject.Objects)) })
		lead := r.label(finding)
		// Many names would push the message off the line.
		if len(subjects) == 1 && len(finding.Subjects[0].Objects) <= mostInLine {
			lead, subjects = strings.TrimSpace(lead+" "+subjects[0]), nil
		}
		r.wrapped("", lead+": "+v.prose(finding.Message))
		for _, subject := range subjects {
			r.wrapped("  ", subject)
		}
		// Findings of one code often share a fix.
		if i == 0 || len(finding.Fixes) == 0 || !slices.Equal(finding.Fixes, findings[i-1].Fixes) {
			r.fixes(finding.Fixes)
		} else {
			r.verbatim([]string{"# The same fix as above."})
		}
	}
}

// fixes never writes a part of one fix's commands, as that might be pasted.
func (r review) fixes(fixes []string) {
	all := linesOf(fixes)
	shown := all
	switch {
	case !isLong(strings.Join(fixes, "\n")):
	case !isLong(fixes[0]):
		shown = linesOf(fixes[:1])
	default:
		if command := slices.IndexFunc(all, func(line string) bool { return !strings.HasPrefix(line, "#") }); command >= 0 {
			shown = all[:command]
		}
	}
	r.verbatim(shown)
	if len(shown) < len(all) {
		r.WriteString(r.paint(faint, "    # "+count(len(all)-len(shown), "more line")+" to fix it; see --output simple") + "\n")
	}
}

func (r review) verbatim(lines []string) {
	for _, line := range lines {
		r.WriteString("    " + oneLine(line) + "\n")
	}
}
