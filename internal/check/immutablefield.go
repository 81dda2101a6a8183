package check

import (
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func immutableField(f *Facts, step *Step) *plan.Finding {
	if refusal := f.refusal(step); refusal == nil || refusal.Reason != merge.Immutable {
		return nil
	}
	cure := fix(advice("Undo that change in the chart, or delete the object so that Helm creates it anew."), f.kubectlOn(step, "delete"))
	if step.Desired.Kind == "StatefulSet" {
		cure += " --cascade=orphan"
	} else if holdsData(step.Desired) {
		cure = fix(advice("Deleting it DELETES ITS DATA. Back that up first."), cure)
	}
	return f.blocker(plan.ImmutableField, step, "The API server will refuse the update", cure)
}
