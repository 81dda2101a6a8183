package check

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

func restarts(_ *Input, o *simulate.Outcome) *plan.Finding {
	object := o.Object()
	if !o.Managed() || object.Group() != "apps" || !slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, object.Kind) {
		return nil
	}
	before, after := o.Sides()
	if before == nil || fieldpath.Get[string](after, "spec", "updateStrategy", "type") == "OnDelete" || fieldpath.Get[bool](after, "spec", "paused") {
		return nil
	}
	// The server has not filled in the defaults of what is made anew, so the two templates cannot be compared.
	if replaced, found := simulate.FactOf[simulate.Replaced](o); found && replaced.Purpose == deploy.Reinstall {
		return &plan.Finding{Code: plan.Restarts, Severity: plan.Note, Message: "Its pods are replaced, as it is deleted and made anew."}
	}
	kept, _ := simulate.FactOf[simulate.KeptByServer](o)
	keepsAccount := slices.ContainsFunc(kept.Fields, merge.KeptField.IsAccount)
	var fields []string
	for _, difference := range fieldpath.Compare(podTemplate(before), podTemplate(after)) {
		if field := difference.Path.String(); !keepsAccount || field != "spec.serviceAccountName" {
			fields = append(fields, field)
		}
	}
	if len(fields) == 0 {
		return nil
	}
	return &plan.Finding{Code: plan.Restarts, Severity: plan.Note, Message: "Its pods are replaced, as their template changes: " + some(fields) + "."}
}

// podTemplate is spelt as the server spells it, so that 0.5 for 500m restarts nothing.
func podTemplate(workload map[string]any) any {
	return fieldpath.Get[any](merge.Canonical(workload), "spec", "template")
}
