package check

import (
	"al.essio.dev/pkg/shellescape"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

func crdNotUpgraded(in *Input, step *simulate.Step) *plan.Finding {
	finding := &plan.Finding{Code: plan.CRDNotUpgraded, Severity: plan.Warning}
	switch step.Folder {
	case simulate.FolderNotInCluster:
		finding.Message = "It is in the chart's crds/ but not in the cluster, and an upgrade never applies crds/."
	case simulate.FolderDiffers:
		finding.Message = "The chart's crds/ has another definition than the cluster, and Helm will leave the cluster's as it is."
	case simulate.FolderOlder:
		finding.Message = "The chart's crds/ has an older definition than the cluster, and Helm will leave the cluster's as it is."
		finding.Fix = advice("Do not apply the chart's over it: objects may use what only the newer one has. Use a chart of that version.")
		return finding
	default:
		return nil
	}
	finding.Fix = in.applyCRDs()
	if o := in.Operation; o.Deployer != nil && o.AppliesCRDs && o.Method.ServerSide {
		finding.Message += " By a bug, helm-controller from 1.5.0 to at least 1.6.3 overwrites it all the same."
	}
	if step.JobMayWrite != "" {
		finding.Severity = plan.Note
		finding.Message += " The hook " + step.JobMayWrite + " has the right to apply it."
	}
	return finding
}

// applyCRDs returns the command that brings the cluster's CRDs up to the chart's crds/.
func (in *Input) applyCRDs() string {
	if in.Operation.Deployer != nil {
		return advice("Set spec." + in.Operation.Command + ".crds to CreateReplace in the HelmRelease.")
	}
	var newer []string
	for _, step := range in.Steps {
		if step.Folder == simulate.FolderOlder {
			newer = append(newer, step.Desired.Name)
		}
	}
	if len(newer) > 0 {
		return advice("Apply this one file of the chart's crds/ with kubectl, and not all of them: the cluster has a newer " + some(newer) + ".")
	}
	command := []string{"helm", "show", "crds", in.Source.Chart}
	if version := in.Source.Constraint(); version != "" {
		command = append(command, "--version", version)
	}
	if in.Source.Repo != "" {
		command = append(command, "--repo", in.Source.Repo)
	}
	return secrets.WithoutURLPasswords(shellescape.QuoteCommand(command)) + " | " + in.kubectl("", "apply", "--server-side", "--force-conflicts", "-f", "-")
}
