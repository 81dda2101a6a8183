package check

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/plan"
)

func duplicate(f *Facts, step *Step) *plan.Finding {
	if !step.Repeat || step.Desired == nil || !step.Managed() {
		return nil
	}
	finding := &plan.Finding{
		Code: plan.Duplicate, Severity: plan.Warning,
		Message: "It is rendered more than once, again by " + step.Desired.Source + ". Helm writes each in turn, so the last one wins.",
		Fix:     advice("Give each its own name, or render only one."),
	}
	// An install with nothing to adopt creates each object outright. Otherwise Helm finds the first
	// of the two in the cluster, and looks in vain for its original.
	creates := f.Operation == plan.Install && !slices.ContainsFunc(f.Steps, f.Adopts)
	inOriginal := slices.ContainsFunc(f.Steps, func(other *Step) bool { return other.Stored != nil && other.Stored.ID() == step.Desired.ID() })
	if f.Rendered != nil && (creates && !f.Method.ServerSide || !creates && !inOriginal && step.Live == nil && !f.Helm.PatchesStrangers()) {
		finding.Severity = plan.Blocker
		finding.Message = "It is rendered more than once, again by " + step.Desired.Source + ". Helm creates the first, and fails on the next."
	}
	return finding
}
