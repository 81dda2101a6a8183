package check

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func keptByServer(in *Input, o *simulate.Outcome) *plan.Finding {
	kept, found := simulate.FactOf[simulate.KeptByServer](o)
	if !found || o.Failure != nil || isReplaced(o) {
		return nil
	}
	var fields []string
	for _, field := range kept.Fields {
		fields = append(fields, field.Path.String())
	}
	return &plan.Finding{
		Code: plan.NotApplied, Severity: plan.Warning,
		Message: "The chart drops or changes " + some(fields) + ", but the API server keeps the old value.",
		Fix:     in.cureForKept(o, kept.Fields),
	}
}

func (in *Input) cureForKept(o *simulate.Outcome, kept []merge.KeptField) string {
	if kept[0].IsAccount() {
		return advice("Set serviceAccountName to the account that the pods are to use, such as default.")
	}
	if slices.ContainsFunc(kept, func(field merge.KeptField) bool { return field.Value == "None" }) {
		return fix(advice("A Service stays headless until it is made anew. Delete it first; its name does not resolve until the deploy."), in.kubectlOn(o, "delete"))
	}
	return advice("Nothing is to be done if the old value may stay. Otherwise set the new one in the chart; an address changes only if the Service is made anew.")
}
