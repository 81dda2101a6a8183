package check

import (
	"cmp"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Drifted is one field in which the cluster differs from the stored release.
type Drifted struct {
	Path     fieldpath.Path
	Managers []string
	// Undone says that an upgrade to the same manifest would set the field back.
	Undone bool
}

// Drift returns the finding for an object that has drifted. It has no fields if it was deleted.
// conflict says that the next upgrade would fail on it.
func Drift(object *manifest.Object, fields []Drifted, conflict bool) plan.Finding {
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
