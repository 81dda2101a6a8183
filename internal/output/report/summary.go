package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/plan"
)

// tally counts the changes and the new findings of one release or of many.
type tally struct {
	// mayBeEncrypted says that one of the undeployed is an entry, which changes with its ciphertext too.
	mayBeEncrypted bool

	actions map[plan.Action]int
	// accepted counts those of the severities that --allow names.
	severities, accepted map[plan.Severity]int
	// sameInputs counts those of the unchanged releases that were not rendered.
	unchanged, sameInputs int
	errors, ignored       int
	onlyLineEndsDiffer    int
	// undeployed counts the releases that have something to do although no object changes.
	undeployed int
	// Of such releases, replaced counts those that are made anew, and unknown those whose change cannot be seen.
	replaced, unknown int
}

func tallyOf(releases ...plan.Release) tally {
	t := tally{actions: map[plan.Action]int{}, severities: map[plan.Severity]int{}, accepted: map[plan.Severity]int{}}
	for _, release := range releases {
		for _, change := range release.Changes {
			t.actions[change.Action]++
			if change.BeforeText != change.AfterText && strings.Contains(change.BeforeText, "\r") != strings.Contains(change.AfterText, "\r") &&
				strings.ReplaceAll(change.BeforeText, "\r\n", "\n") == strings.ReplaceAll(change.AfterText, "\r\n", "\n") {
				t.onlyLineEndsDiffer++
			}
		}
		for _, finding := range release.Findings {
			if finding.Existing {
				continue
			}
			if t.severities[finding.Severity]++; finding.Accepted {
				t.accepted[finding.Severity]++
			}
		}
		if release.Status == plan.Unchanged {
			t.unchanged++
		}
		if release.SameInputs {
			t.sameInputs++
		}
		has := func(severity plan.Severity, codes ...plan.Code) bool {
			return slices.ContainsFunc(release.Findings, func(f plan.Finding) bool { return f.Severity == severity && slices.Contains(codes, f.Code) })
		}
		isUpgrade := release.Operation != plan.Install && release.RollbackTo == 0
		switch {
		case release.Status != plan.Changed || len(release.Changes) > 0 || release.Operation == plan.Uninstall:
		case release.DeclaredBy != nil:
			t.undeployed, t.mayBeEncrypted = t.undeployed+1, true
		case isUpgrade && has(plan.Warning, plan.Renamed, plan.ReleaseState):
			t.replaced++
		case isUpgrade && has(plan.Note, plan.NotChecked):
			t.unknown++
		default:
			t.undeployed++
		}
		if t.ignored += release.Ignored; release.Status == plan.Failed {
			t.errors++
		}
	}
	return t
}

func actions() []plan.Action {
	return []plan.Action{plan.Add, plan.Update, plan.Remove, plan.Adopt, plan.Orphan}
}

// String reads "2 to add, 5 to change; 1 warning".
func (t tally) String() string {
	var changes, rest []string
	for _, action := range actions() {
		if t.actions[action] > 0 {
			changes = append(changes, fmt.Sprintf("%d to %s", t.actions[action], action))
		}
	}
	if t.errors > 0 {
		rest = append(rest, count(t.errors, "error"))
	}
	for _, severity := range []plan.Severity{plan.Blocker, plan.Warning} {
		if text := count(t.severities[severity], string(severity)); t.accepted[severity] > 0 {
			rest = append(rest, fmt.Sprintf("%s (%d accepted)", text, t.accepted[severity]))
		} else if t.severities[severity] > 0 {
			rest = append(rest, text)
		}
	}
	if t.mayBeEncrypted {
		rest = append(rest, count(t.undeployed, "release")+" with new ciphertext, to be installed anew or last failed")
	} else if t.undeployed > 0 {
		rest = append(rest, count(t.undeployed, "release")+" not installed or last failed")
	}
	if t.replaced > 0 {
		rest = append(rest, count(t.replaced, "release")+" to be installed anew")
	}
	if t.unknown > 0 {
		rest = append(rest, count(t.unknown, "release")+" with changes that are not known yet")
	}
	if t.ignored > 0 {
		rest = append(rest, count(t.ignored, "change")+" ignored")
	}
	if len(changes) == 0 && t.errors == 0 && t.unknown == 0 {
		changes = []string{"no object changes"}
	}
	return strings.Trim(strings.Join(changes, ", ")+"; "+strings.Join(rest, ", "), "; ")
}

// Summary returns the closing line of a run. Unless always is set, it is empty where the report leaves
// nothing unexplained.
func Summary(p plan.Plan, always bool) string {
	return summary(p, always, "; --strip-trailing-cr hides that")
}

// SavedSummary is Summary for a plan that was made earlier, which no flag can compare again.
func SavedSummary(p plan.Plan, always bool) string { return summary(p, always, "") }

func summary(p plan.Plan, always bool, cureForLineEnds string) string {
	t := tallyOf(p.Releases...)
	if !always && t.ignored == 0 && t.undeployed+t.replaced+t.unknown == 0 && t.onlyLineEndsDiffer == 0 && t.actions[plan.Adopt] == 0 && t.sameInputs == 0 {
		return ""
	}
	summary := "Summary: " + t.String() + "."
	if t.onlyLineEndsDiffer > 0 {
		summary += fmt.Sprintf(" In %s only the line ends differ (CRLF)%s.", count(t.onlyLineEndsDiffer, "object"), cureForLineEnds)
	}
	if t.sameInputs > 0 {
		summary += " " + notRendered(t.sameInputs)
	}
	return summary + "\n"
}
