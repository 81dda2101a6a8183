package check

import (
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/plan"
)

// terraform tells what Terraform does to a release that its own plan does not show.
func terraform(in *Input) (findings []plan.Finding) {
	for _, note := range in.Notes {
		finding := plan.Finding{Severity: plan.Warning}
		switch note := note.(type) {
		case deploy.NameInUse:
			finding.Code, finding.Severity = plan.ReleaseState, plan.Blocker
			finding.Message, finding.Fix = in.nameInUse(note)
		case deploy.AlsoDestroyed:
			finding.Code = plan.ReleaseState
			finding.Message, finding.Fix = alsoDestroyed(note)
		case deploy.Replacing:
			finding.Code = plan.Renamed
			finding.Message, finding.Fix = in.replacing(note)
		case deploy.NotPlanned:
			finding.Code = plan.NotApplied
			finding.Message, finding.Fix = notPlanned(note)
		case deploy.ValuesKept:
			finding.Code, finding.Fix = plan.NotApplied, advice("Set reset_values = true")
			finding.Message = "The last of its values is taken out, and an upgrade that is given none keeps all that the release has."
		case deploy.ValuesLost:
			finding.Code = plan.ValuesDropped
			finding.Message, finding.Fix = valuesLost(note)
		case deploy.DeletesPods:
			finding.Code, finding.Severity = plan.Restarts, plan.Note
			finding.Message = "With recreate_pods, each upgrade deletes all pods of the release's workloads at once."
		default:
			continue
		}
		findings = append(findings, finding)
	}
	return findings
}

func (in *Input) nameInUse(note deploy.NameInUse) (message, cure string) {
	const refusal = ", so Helm refuses: cannot re-use a name that is still in use."
	switch {
	case note.ByItself:
		return "Terraform creates " + note.Address + " anew before it destroys the old one" + refusal,
			advice("Take create_before_destroy out, here and from all that depends on it.")
	case note.Status == "uninstalled":
		return "Terraform creates " + note.Address + ", but an uninstalled release of that name has kept its history" + refusal,
			fix(advice("This drops the kept history, and deletes no object."), in.helm("uninstall", in.Release.Name))
	}
	return fmt.Sprintf("Terraform creates %s, but the release exists (%s)%s The changes are those that follow an import.", note.Address, note.Status, refusal),
		fix(advice("If Terraform has had it until now, check that the provider can read the release. If not, import it, and plan again."),
			shellescape.QuoteCommand([]string{note.Program, "import", note.Address, in.Release.String()}))
}

func alsoDestroyed(note deploy.AlsoDestroyed) (message, cure string) {
	switch {
	case note.Address == note.Destroyed:
		return "With create_before_destroy and upgrade_install, Terraform upgrades the release for the new " + note.Address + ", and then uninstalls it with the old one.",
			advice("Take create_before_destroy out, here and from all that depends on it.")
	case note.Races:
		message = fmt.Sprintf("Terraform destroys %s and creates %s at the same time, and both are this release. It is uninstalled, "+
			"and stays so if the creation comes too early.", note.Destroyed, note.Address)
		return message, advice(fmt.Sprintf("To keep the release, add a moved block with from = %s and to = %s", note.Destroyed, note.Address))
	}
	return fmt.Sprintf("Terraform destroys %s, which uninstalls the release although %s has it too.", note.Destroyed, note.Address),
		advice("To keep the release, add a removed block for " + note.Destroyed + " with destroy = false")
}

func (in *Input) replacing(note deploy.Replacing) (message, cure string) {
	order := "uninstalls " + note.Old.String() + " first, and then installs this one"
	if note.CreatesFirst {
		order = "installs this one, and then uninstalls " + note.Old.String()
	}
	switch {
	case note.Old != in.Release:
		return fmt.Sprintf("The name or the namespace of %s changes, so Terraform %s. Nothing moves over, so a database starts empty.", note.Address, order),
			advice("If that is not meant, keep the old name and namespace. If it is, copy the data before the apply.")
	case note.Tainted:
		cure = "If the release is sound, untaint " + note.Address + " and plan again."
	default:
		cure = "To upgrade in place, plan without -replace, or take out replace_triggered_by."
	}
	return "Terraform replaces " + note.Address + ", so it uninstalls the release first and then installs it anew: every object is deleted, " +
		"also one that looks the same.", advice(cure)
}

func notPlanned(note deploy.NotPlanned) (message, cure string) {
	names := make([]string, len(note.Objects))
	for i, object := range note.Objects {
		names[i] = diff.Name(object).String()
	}
	return fmt.Sprintf("Terraform sees no change to %s, but its chart and values no longer give what is deployed. These changes wait for its next update: %s.",
			note.Address, some(names)),
		advice("Raise the version in Chart.yaml, or change an argument of the resource, such as its description.")
}

func valuesLost(note deploy.ValuesLost) (message, cure string) {
	if note.WriteOnly {
		return "The provider gives set_wo to Helm only when set_wo_revision goes up, so these values go back to the chart's defaults: " + some(note.Keys) + ".",
			advice("Raise set_wo_revision with each update.")
	}
	return "The release has values that Terraform has not set, and they go back to the chart's defaults: " + some(note.Keys) + ".",
		advice("To keep them, add them to the resource.")
}

// OtherResources is the note on what a plan of Terraform does besides. counts reads "2 to add".
func OtherResources(counts []string) plan.Finding {
	return plan.Finding{
		Code: plan.OtherResources, Severity: plan.Note,
		Message: "Terraform's plan has other resources too, which are not shown here: " + strings.Join(counts, ", ") + ".",
	}
}
