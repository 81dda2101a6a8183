package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

// helmfileKeys tells of the keys of a helmfile that stop the deploy, or restart pods.
func helmfileKeys(in *Input) (findings []plan.Finding) {
	for _, note := range in.Notes {
		switch note := note.(type) {
		case deploy.NotForThisHelm:
			findings = append(findings, plan.Finding{
				Code: plan.ReleaseState, Severity: plan.Blocker,
				Message: fmt.Sprintf("helmfile fails on a release with %s under Helm %s, which has no flag for that.", note.Setting, note.Helm),
				Fix:     advice("Take " + note.Setting + " out of the release, or out of helmDefaults."),
			})
		case deploy.RecreatesPods:
			findings = append(findings, plan.Finding{
				Code: plan.Restarts, Severity: plan.Note, Message: "With recreatePods, each upgrade deletes all pods of the release's workloads at once.",
			})
		}
	}
	return findings
}

// startsOver is immutable-field, where that does not stop helmfile.
func startsOver(in *Input, o *simulate.Outcome) *plan.Finding {
	first, found := simulate.FactOf[simulate.StartsOver](o)
	if !found {
		return nil
	}
	unless := ""
	if !first.Failure.Certain() {
		unless = ", unless " + in.condition(first.Failure.Unless)
	}
	return &plan.Finding{
		Code: plan.ImmutableField, Severity: plan.Warning,
		Message: fmt.Sprintf("The API server will refuse the update%s. helmfile then uninstalls the release and installs it anew: every object is deleted, "+
			"also one that looks the same, and what the chart looks up or draws at random is made anew. The refusal: %s",
			unless, in.quote(o, in.cause(o, first.Failure.Cause))),
		Fix: advice("If that is not meant, undo the change, or take out updateStrategy: reinstallIfForbidden."),
	}
}
