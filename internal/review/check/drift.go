package check

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Drifts returns a finding for each object that has drifted.
func Drifts(drifts []simulate.Drift) []plan.Finding {
	findings := make([]plan.Finding, len(drifts))
	for i, drift := range drifts {
		if drift.Leftover != nil {
			findings[i] = leftBehind(*drift.Leftover)
		} else {
			findings[i] = drifted(drift.Object, drift.Fields, drift.Conflict)
		}
	}
	return findings
}

func leftBehind(left simulate.Leftover) plan.Finding {
	if !left.Live.Exists() {
		return leftoverUnread(left)
	}
	return plan.Finding{
		Code: plan.Drift, Severity: plan.Warning, Object: new(diff.Name(left.Object)),
		Message: fmt.Sprintf("Revision %d (%s) has left it behind. No upgrade deletes it.", left.Revision.Number, left.Revision.Status),
		Fix:     advice("Delete it by hand, or upgrade to a chart that has it."),
	}
}

func drifted(object *manifest.Object, fields []simulate.DriftedField, conflict bool) plan.Finding {
	name := diff.Name(object)
	finding := plan.Finding{Code: plan.Drift, Severity: plan.Warning, Object: &name, Fix: advice("Upgrade to undo it, or put the change into the chart's values.")}
	if len(fields) == 0 {
		finding.Message = "It was deleted. The next upgrade creates it again."
		return finding
	}
	var stories []string
	paths := map[string][]string{}
	for _, field := range fields {
		story := "changed by " + cmp.Or(strings.Join(field.Managers, " and "), "an unknown manager")
		if field.FailedRevision > 0 {
			story = fmt.Sprintf("changed by revision %d, which has failed", field.FailedRevision)
		}
		switch {
		case conflict:
			story += "; the next upgrade fails with a conflict, and undoes it with --force-conflicts"
		case field.Undone:
			story += "; the next upgrade undoes it"
		default:
			story += "; the next upgrade leaves it"
			finding.Fix = advice("Undo it by hand, or put the change into the chart's values.")
		}
		if paths[story] == nil {
			stories = append(stories, story)
		}
		paths[story] = append(paths[story], field.Path.String())
	}
	for i, story := range stories {
		stories[i] = some(paths[story]) + ": " + story + "."
	}
	finding.Message = strings.Join(stories, " ")
	return finding
}
