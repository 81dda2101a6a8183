package check

import (
	"fmt"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func rejected(in *Input, step *simulate.Step) *plan.Finding {
	toldByAnother := fails(step, merge.Immutable) || fails(step, merge.Conflict) || step.Failure.Escalates()
	if step.Failure == nil || toldByAnother {
		return nil
	}
	if fails(step, merge.Exists) && repeated(step) {
		return nil
	}
	if step.Failure.Deletion {
		return in.refusedDeletion(step)
	}
	lead := "It will be refused"
	if step.IsRecord() {
		lead = "Helm cannot store this record of the release, so it fails before it writes any object"
	}
	return in.failure(plan.Rejected, step, lead, in.cureForRejection(step))
}

func (in *Input) refusedDeletion(step *simulate.Step) *plan.Finding {
	cure := advice("Meet the policy first, or keep the object in the chart.")
	if step.Managed() {
		cure = fix(advice("Meet the policy first, or have "+in.deployer()+" leave the object in the cluster."), in.keep(step))
	}
	finding := in.failure(plan.Rejected, step, "Its deletion will be refused", cure)
	if step.Managed() && in.Operation.IgnoresFailedDeletes {
		finding.Severity = plan.Warning
	}
	return finding
}

func (in *Input) cureForRejection(step *simulate.Step) string {
	switch need := step.Failure.Quota; {
	case need != nil:
		patch := fmt.Sprintf(`{"spec":{"hard":{%q:%q}}}`, need.Resource, &need.Total)
		return in.kubectl(need.Namespace, "patch", "resourcequota/"+need.Quota, "--type", "merge", "-p", patch)
	case step.Failure.Mentions(simulate.TooLargeToApply):
		return advice("Have it applied on the server: set " + in.Operation.OptionsOf(step.Desired).ServerSideWith + ".")
	case step.Failure.Message == simulate.NamesNoNamespace:
		return advice("Set its metadata.namespace, or the Kustomization's targetNamespace.")
	case fails(step, merge.NoNamespace) && step.IsRecord() && in.Operation.Deployer == nil:
		return fix(advice("Pass --create-namespace to Helm, or create it now."), in.createNamespace(step))
	case fails(step, merge.NoNamespace):
		return in.createNamespace(step)
	case fails(step, merge.Exists) && step.Collides:
		return advice("Give one of the two another name. For a hook, the delete policy before-hook-creation lets Helm delete what is in its way.")
	case fails(step, merge.Exists) && goesWith(step.Object()) != "":
		return fix(advice("Deleting it DELETES ITS DATA. Back that up first."), in.kubectlOn(step, "delete"))
	case fails(step, merge.Exists):
		return in.kubectlOn(step, "delete")
	case step.IsRecord() && len(in.Operation.Flags.Labels) > 0:
		return advice("Correct the namespace or --labels, or the rule that refuses the record.")
	case step.IsRecord():
		return advice("Correct the namespace, or the rule that refuses the record.")
	}
	return advice("Correct the chart or its values, or the rule that refuses the object.")
}

func (in *Input) createNamespace(step *simulate.Step) string {
	return in.kubectl("", "create", "namespace", strings.TrimLeft(step.At.Namespace, "-"))
}

func emptyCRDFile(in *Input) []plan.Finding {
	// Flux reads the folder itself.
	if len(in.To.EmptyCRDFiles) == 0 || in.Operation.Deployer != nil {
		return nil
	}
	return []plan.Finding{{
		Code: plan.Rejected, Severity: plan.Blocker,
		Message: "Helm fails on a file of crds/ that holds no object: " + some(in.To.EmptyCRDFiles) + ".",
		Fix:     advice("Take the file out of the chart, or list it in .helmignore."),
	}}
}
