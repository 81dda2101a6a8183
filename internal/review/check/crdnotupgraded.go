package check

import (
	"al.essio.dev/pkg/shellescape"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

func crdNotUpgraded(in *Input, o *simulate.Outcome) *plan.Finding {
	unapplied, found := simulate.FactOf[simulate.Unapplied](o)
	if !found || unapplied == simulate.Unparsable {
		return nil
	}
	finding := &plan.Finding{Code: plan.CRDNotUpgraded, Severity: plan.Warning, Fix: in.applyCRDs()}
	switch unapplied {
	case simulate.NotInCluster:
		finding.Message = "It is in the chart's crds/ but not in the cluster, and an upgrade never applies crds/."
	case simulate.OtherThanCluster:
		finding.Message = "The chart's crds/ has another definition than the cluster, and Helm will leave the cluster's as it is."
	case simulate.OlderThanCluster:
		finding.Message = "The cluster's definition has fields or a version that the one in the chart's crds/ lacks, and Helm will leave the cluster's as it is."
		finding.Fix = advice("Do not apply the chart's over it if the cluster's is the newer: objects may use what only that has. " +
			"If the chart drops these on purpose, apply its file with kubectl.")
		return finding
	}
	if hook, found := simulate.FactOf[simulate.HookMayWriteCRD](o); found {
		finding.Severity = plan.Note
		finding.Message += " The hook " + hook.Job.String() + " has the right to apply it."
	}
	return finding
}

// applyCRDs returns the command that brings the cluster's CRDs up to the chart's crds/.
func (in *Input) applyCRDs() string {
	if in.Settings.CRDs != "" {
		return advice("Set " + in.Settings.CRDs + " to CreateReplace in the " + in.Entry + ".")
	}
	var newer []string
	for _, o := range in.Outcomes {
		if unapplied, found := simulate.FactOf[simulate.Unapplied](&o); found && unapplied == simulate.OlderThanCluster {
			newer = append(newer, o.Desired.Name)
		}
	}
	if len(newer) > 0 {
		return advice("Apply this one file of the chart's crds/ with kubectl, and not all of them: the cluster may have a newer " + some(newer) + ".")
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
