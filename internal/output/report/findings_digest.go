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

// findingsToList leaves out the restarts and what else the digest tells in a place of its own.
func findingsToList(p plan.Plan) []digest.Finding {
	return slices.DeleteFunc(digest.Findings(p.Releases), func(f digest.Finding) bool {
		return f.Code == plan.OtherResources || f.Code == plan.Restarts && f.Severity == plan.Note && !f.Accepted
	})
}

// subject names the first few objects that a finding is about, and their release if the plan has several.
func (v voice) subject(p plan.Plan, subject digest.Subject, most int) string {
	objects := v.objects(subject.Objects, most)
	if len(p.Releases) == 1 {
		return objects
	}
	releases := each(subject.Releases, func(i int) plan.Release { return p.Releases[i] })
	return strings.TrimSpace(objects + " in " + v.who(p, releases, 100))
}

// notNew is the one line for all findings that the old side has too, or empty.
func (v voice) notNew(releases []plan.Release) string {
	var codes []plan.Code
	holders := map[plan.Code][]int{}
	for _, finding := range digest.ExistingFindings(releases) {
		for _, subject := range finding.Subjects {
			codes, holders[finding.Code] = append(codes, finding.Code), append(holders[finding.Code], subject.Releases...)
		}
	}
	if len(codes) == 0 {
		return ""
	}
	return "Not new, as the old side has it too: " + strings.Join(each(distinct(codes), func(code plan.Code) string {
		if len(releases) == 1 {
			return v.code(string(code))
		}
		return v.code(string(code)) + " in " + count(len(distinct(holders[code])), "release")
	}), ", ")
}

func acceptance(finding digest.Finding) string {
	if finding.Accepted {
		return " (accepted)"
	}
	return ""
}
