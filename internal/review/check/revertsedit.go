package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// revertsEdit names no value: one that was set by hand may be a secret which no chart or record knows of.
func revertsEdit(in *Input, o *simulate.Outcome) *plan.Finding {
	where := "the chart or its values"
	if in.KeepsNoRecord {
		where = "the repository"
	}
	var message, cure string
	if in.UndoesDeletion(o) {
		message = "It was deleted in the cluster, and " + in.Writer + " creates it again."
		cure = advice("If it is to stay away, take it out of " + where + ".")
	} else if edits := slices.DeleteFunc(in.UndoneEdits(o), func(edit simulate.Edit) bool { return isReplicasReset(o, edit) }); len(edits) > 0 {
		message = in.Writer + " undoes what was done in the cluster: " + whoEditedWhat(edits) + "."
		cure = advice("To keep a change, make it in " + where + " too. A field that a controller sets is best left out there.")
	} else {
		return nil
	}
	if in.showsNoChange() {
		message += " No manifest changes, so a tool such as helmfile may skip this deploy; the next one that runs has this effect."
	}
	if !in.Checks.ThreeWay {
		cure = fix(cure, advice("To see it in the diff, pass --three-way-merge"))
	}
	return &plan.Finding{Code: plan.RevertsEdit, Severity: plan.Warning, Message: in.Secrets.Scrubber()(message), Fix: cure}
}

func whoEditedWhat(edits []simulate.Edit) string {
	fields := map[string][]string{}
	for _, edit := range edits {
		who, path := "someone took out", edit.Path
		if len(edit.Managers) > 0 {
			who = strings.Join(edit.Managers, " and ") + " set"
			// One item that is put into a list moves all those after it.
			if last := path[len(path)-1]; last.InList && last.Name == "" {
				path = path[:len(path)-1]
			}
		}
		if !slices.Contains(fields[who], path.String()) {
			fields[who] = append(fields[who], path.String())
		}
	}
	var parts []string
	for _, who := range slices.Sorted(maps.Keys(fields)) {
		parts = append(parts, who+" "+some(fields[who]))
	}
	return strings.Join(parts, "; ")
}

// isReplicasReset reports whether that finding tells of the edit: pods are taken away, and the chart has not lowered their number.
func isReplicasReset(o *simulate.Outcome, edit simulate.Edit) bool {
	if o.Desired.Group() != "apps" || edit.Path.String() != "spec.replicas" {
		return false
	}
	falls := func(before, after map[string]any) bool {
		from, wasSet := fieldpath.Get[any](before, "spec", "replicas").(int64)
		to, isSet := fieldpath.Get[any](after, "spec", "replicas").(int64)
		return wasSet && isSet && to < from
	}
	return falls(o.Sides()) && !falls(o.Stored.Fields(), o.Desired.Fields())
}

// showsNoChange reports whether the plan compares manifests, and those are the same.
func (in *Input) showsNoChange() bool {
	differs := func(o simulate.Outcome) bool { return (o.Managed() || len(o.Events) > 0) && !o.SameText() }
	return !in.Checks.ThreeWay && !in.ChangesRecord && !slices.ContainsFunc(in.Outcomes, differs)
}
