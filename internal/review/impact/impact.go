// Package impact says how much of a look each release of a plan needs. It lists what is routine, and leaves all else
// to a person.
package impact

import (
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Subject is the plan of one release, with what it was made of.
type Subject struct {
	Release plan.Release
	// Changes returns the changes with nothing ignored or hidden. It is nil for a release that was not compared.
	Changes  func() []plan.Change
	From, To side.Side
	// ChangesRecord says that the deploy is a change even if no object changes.
	ChangesRecord bool
	// SideEffect says what any deploy of the release does that no change shows, if it does anything.
	SideEffect string
	// DeployedOtherwise says that a pull request changes the flags or the settings that the release is deployed with.
	DeployedOtherwise bool
}

// Verdict is an impact, and why it is not lower. The reason holds names and paths, but no value.
type Verdict struct {
	Impact plan.Impact
	Reason string
}

func review(format string, arguments ...any) Verdict {
	return Verdict{Impact: plan.ImpactReview, Reason: fmt.Sprintf(format, arguments...)}
}

func none() Verdict { return Verdict{Impact: plan.ImpactNone} }

// or returns the higher of the two, and of equals the first.
func (v Verdict) or(other Verdict) Verdict {
	if other.Impact.Above(v.Impact) {
		return other
	}
	return v
}

// Of returns the verdict on each release of one plan. The findings must be marked as accepted already.
func Of(subjects []Subject) []Verdict {
	verdicts, deploys := make([]Verdict, len(subjects)), make([][]int, len(subjects))
	for i, subject := range subjects {
		if verdicts[i] = OfFindings(subject.Release); verdicts[i].Impact != plan.ImpactReview {
			j := &judge{Subject: subject, others: subjects, selectors: map[string]*manifest.Object{}}
			verdicts[i] = j.verdict()
			deploys[i] = j.leftTo
		}
	}
	// A release is as bad as those that its changes are left to, which may leave theirs to others in turn.
	for raised := true; raised; {
		raised = false
		for i := range subjects {
			for _, child := range deploys[i] {
				if impact := verdicts[child].Impact; impact.Above(verdicts[i].Impact) {
					verdicts[i], raised = verdicts[child], true
				}
			}
		}
	}
	return verdicts
}

// OfFindings returns the least impact that a release has by its status and its findings.
func OfFindings(release plan.Release) Verdict {
	if release.Status == plan.Failed {
		return review("it could not be planned")
	}
	return ofFirst(release, needsLook)
}

// ofFirst returns the verdict on the first finding that passes a test, and that the base's rules do not accept.
func ofFirst(release plan.Release, test func(plan.Finding) bool) Verdict {
	// Where the rules are edited, it may be the pull request itself that accepts a finding.
	editsRules := slices.ContainsFunc(release.Findings, func(f plan.Finding) bool { return f.Code == plan.RulesChanged })
	for _, finding := range release.Findings {
		accepted := finding.Accepted && (!editsRules || finding.Code == plan.RulesChanged)
		if !accepted && test(finding) {
			return review("%s", reasonOf(finding))
		}
	}
	return none()
}

func needsLook(finding plan.Finding) bool {
	switch {
	case finding.Severity == plan.Blocker, finding.Code == plan.Downtime, finding.Code == plan.OtherResources:
		return true
	case finding.Existing:
		return false
	}
	return finding.Reaches(plan.Warning)
}

// cloudsChanges holds for a finding that lets a deploy do more than the plan shows, however long it has been there.
func cloudsChanges(finding plan.Finding) bool {
	return finding.Code == plan.NotChecked || finding.Code == plan.UnstableRender
}

func reasonOf(finding plan.Finding) string {
	subject := "it"
	if finding.Object != nil {
		subject = finding.Object.String()
	}
	return fmt.Sprintf("%s has the %s %s", subject, finding.Severity, finding.Code)
}

// OfSaved returns the verdict on a release of a saved plan, which no longer shows all that was compared. So it is never
// lower than the saved one.
func OfSaved(release plan.Release) Verdict {
	saved := Verdict{Impact: release.Impact, Reason: release.ImpactReason}
	switch {
	case release.Impact == "" && release.Status == plan.Unchanged && release.Ignored == 0:
		saved = none()
	case !slices.Contains(plan.Impacts(), release.Impact):
		saved = review("its plan was saved without an impact that this version knows")
	case release.Impact == plan.ImpactNone && len(release.Changes) > 0:
		saved = review("its saved impact is none, yet it has changes")
	}
	return saved.or(OfFindings(release))
}
