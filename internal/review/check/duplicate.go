package check

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func duplicate(_ *Input, step *simulate.Step) *plan.Finding {
	if !repeated(step) {
		return nil
	}
	finding := &plan.Finding{
		Code: plan.Duplicate, Severity: plan.Warning,
		Message: "It is rendered more than once, again by " + step.Desired.Source + ". Helm writes each in turn, so the last one wins.",
		Fix:     advice("Give each its own name, or render only one."),
	}
	if fails(step, merge.Exists) {
		finding.Severity = plan.Blocker
		finding.Message = "It is rendered more than once, again by " + step.Desired.Source + ". Helm creates the first, and fails on the next."
	}
	return finding
}

func repeated(step *simulate.Step) bool { return step.Repeat && step.Desired != nil && step.Managed() }
