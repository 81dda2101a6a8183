package digest

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/plan"
)

// Finding stands for all findings of a plan that differ in nothing but their release, object and fix.
type Finding struct {
	FindingKind
	Subjects []Subject
	// Fixes has each different fix once, and each line of advice only in the first that has it.
	Fixes []string
}

// FindingKind is what equal findings share.
type FindingKind struct {
	Severity plan.Severity
	Code     plan.Code
	Message  string
	Accepted bool
}

// Subject is the objects of one release that a finding is about. It has none if that is about the whole release.
type Subject struct {
	// Releases holds positions in the plan: several where they have the same objects.
	Releases []int
	Objects  []plan.Object
}

// Findings groups the new ones of all releases: edits to the rules, blockers, warnings and notes, and of each those that are accepted last.
func Findings(releases []plan.Release) []Finding {
	return group(releases, func(_ plan.Release, finding plan.Finding) bool { return !finding.Existing })
}

// ExistingFindings groups those that the old side has too. Nobody misses such a note on a release that does not change,
// unless it is why that needs review.
func ExistingFindings(releases []plan.Release) []Finding {
	return group(releases, func(release plan.Release, finding plan.Finding) bool {
		isQuiet := release.Status == plan.Unchanged && release.Impact != plan.ImpactReview
		return finding.Existing && (finding.Severity != plan.Note || !isQuiet)
	})
}

func group(releases []plan.Release, wanted func(plan.Release, plan.Finding) bool) []Finding {
	var groups []Finding
	positions := map[FindingKind]int{}
	for i, release := range releases {
		for _, finding := range release.Findings {
			if !wanted(release, finding) {
				continue
			}
			kind := FindingKind{Severity: finding.Severity, Code: finding.Code, Message: finding.Message, Accepted: finding.Accepted}
			if _, seen := positions[kind]; !seen {
				positions[kind] = len(groups)
				groups = append(groups, Finding{FindingKind: kind})
			}
			groups[positions[kind]].add(i, finding)
		}
	}
	for i, group := range groups {
		groups[i].Subjects, groups[i].Fixes = joinAlike(group.Subjects), withoutRepeats(group.Fixes)
	}
	slices.SortStableFunc(groups, func(a, b Finding) int { return a.position() - b.position() })
	return groups
}

func (k FindingKind) position() int {
	if k.Code == plan.RulesChanged {
		return -1
	}
	position := 2 * slices.Index([]plan.Severity{plan.Blocker, plan.Warning, plan.Note}, k.Severity)
	if k.Accepted {
		position++
	}
	return position
}

func (f *Finding) add(release int, finding plan.Finding) {
	if len(f.Subjects) == 0 || f.Subjects[len(f.Subjects)-1].Releases[0] != release {
		f.Subjects = append(f.Subjects, Subject{Releases: []int{release}})
	}
	if subject := &f.Subjects[len(f.Subjects)-1]; finding.Object != nil {
		subject.Objects = append(subject.Objects, *finding.Object)
	}
	if finding.Fix != "" {
		f.Fixes = append(f.Fixes, finding.Fix)
	}
}

func joinAlike(subjects []Subject) []Subject {
	var joined []Subject
	for _, subject := range subjects {
		i := slices.IndexFunc(joined, func(other Subject) bool { return slices.Equal(other.Objects, subject.Objects) })
		if i < 0 {
			joined = append(joined, subject)
		} else {
			joined[i].Releases = append(joined[i].Releases, subject.Releases...)
		}
	}
	return joined
}

func withoutRepeats(fixes []string) []string {
	var kept []string
	told := map[string]bool{}
	for _, fix := range fixes {
		if told[fix] {
			continue
		}
		lines := strings.Split(strings.TrimSuffix(fix, "\n"), "\n")
		lines = slices.DeleteFunc(lines, func(line string) bool { return told[line] && strings.HasPrefix(line, "#") })
		for _, line := range append(slices.Clip(lines), fix) {
			told[line] = true
		}
		if len(lines) > 0 {
			kept = append(kept, strings.Join(lines, "\n"))
		}
	}
	return kept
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
