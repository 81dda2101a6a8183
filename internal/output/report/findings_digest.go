package report

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// A fix that has more lines or bytes than this is folded.
const (
	maxFixLines = 6
	maxFixSize  = 600
)

func isLong(fix string) bool { return len(fix) > maxFixSize || strings.Count(fix, "\n") >= maxFixLines }

// findingsToList leaves out the restarts, which the digest lists on their own.
func findingsToList(p plan.Plan) []digest.Finding {
	return slices.DeleteFunc(digest.Findings(p.Releases), func(f digest.Finding) bool {
		return f.Code == plan.Restarts && f.Severity == plan.Note && !f.Accepted
	})
}

// subject names the first few objects that a finding is about, and their release if the plan has several.
func (v voice) subject(p plan.Plan, subject digest.Subject, most int) string {
	objects := v.objects(subject.Objects, most)
	if len(p.Releases) == 1 {
		return objects
	}
	names := each(subject.Releases, func(i int) string { return v.code(qualifiedName(p, p.Releases[i])) })
	return strings.TrimSpace(objects + " in " + strings.Join(names, " and "))
}

func acceptance(finding digest.Finding) string {
	if finding.Accepted {
		return " (accepted)"
	}
	return ""
}
