package check

import (
	"fmt"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func rejected(in *Input, o *simulate.Outcome) *plan.Finding {
	toldByAnother := fails(o, merge.Immutable) || fails(o, merge.Conflict) || o.Failure.Ground() == merge.Escalation
	if o.Failure == nil || toldByAnother {
		return nil
	}
	if fails(o, merge.Exists) && repeated(o) {
		return nil
	}
	if o.Failure.Deletion {
		return in.refusedDeletion(o)
	}
	lead := "It will be refused"
	if o.IsRecord() {
		lead = "Helm cannot store this record of the release, so it fails before it writes any object"
	}
	return in.failure(plan.Rejected, o, lead, in.cureForRejection(o))
}

func (in *Input) refusedDeletion(o *simulate.Outcome) *plan.Finding {
	cure := advice("Meet the policy first, or keep the object in the chart.")
	if o.Managed() {
		cure = fix(advice("Meet the policy first, or have "+in.Writer+" leave the object in the cluster."), in.keep(o))
	}
	finding := in.failure(plan.Rejected, o, "Its deletion will be refused", cure)
	if o.Delete != nil && o.Delete.Tolerated {
		finding.Severity = plan.Warning
	}
	return finding
}

func (in *Input) cureForRejection(o *simulate.Outcome) string {
	switch cause := o.Failure.Cause.(type) {
	case simulate.OverQuota:
		patch := fmt.Sprintf(`{"spec":{"hard":{%q:%q}}}`, cause.Resource, cause.Needed)
		return in.kubectl(cause.Namespace, "patch", "resourcequota/"+cause.Quota, "--type", "merge", "-p", patch)
	case simulate.TooLargeToApply:
		return advice("Have it applied on the server: set " + in.Settings.ServerSide + ".")
	case deploy.NoNamespace:
		return advice("Set its metadata.namespace, or the " + in.Entry + "'s " + in.Settings.DefaultNamespace + ".")
	case simulate.NameTaken:
		return advice("Give one of the two another name. For a hook, the delete policy before-hook-creation lets Helm delete what is in its way.")
	}
	switch {
	case fails(o, merge.NoNamespace) && o.IsRecord() && in.Entry == "":
		return fix(advice("Pass "+in.Settings.CreateNamespace+" to Helm, or create it now."), in.createNamespace(o))
	case fails(o, merge.NoNamespace):
		return in.createNamespace(o)
	case fails(o, merge.Exists) && goesWith(o.Object()) != "":
		return fix(advice("Deleting it DELETES ITS DATA. Back that up first."), in.kubectlOn(o, "delete"))
	case fails(o, merge.Exists):
		return in.kubectlOn(o, "delete")
	case o.IsRecord() && in.Settings.RecordLabels != "":
		return advice("Correct the namespace or " + in.Settings.RecordLabels + ", or the rule that refuses the record.")
	case o.IsRecord():
		return advice("Correct the namespace, or the rule that refuses the record.")
	}
	return advice("Correct the chart or its values, or the rule that refuses the object.")
}

func (in *Input) createNamespace(o *simulate.Outcome) string {
	return in.kubectl("", "create", "namespace", strings.TrimLeft(o.At.Namespace, "-"))
}

func emptyCRDFile(in *Input) []plan.Finding {
	empty, found := deploy.Find[deploy.EmptyCRDFiles](in.Notes)
	if !found {
		return nil
	}
	return []plan.Finding{{
		Code: plan.Rejected, Severity: plan.Blocker,
		Message: "Helm fails on a file of crds/ that holds no object: " + some(empty.Files) + ".",
		Fix:     advice("Take the file out of the chart, or list it in .helmignore."),
	}}
}
