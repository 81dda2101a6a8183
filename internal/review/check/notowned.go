package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func notOwned(in *Input, o *simulate.Outcome) *plan.Finding {
	if o.Write == nil || o.Write.Adoption != deploy.AdoptOwned || !o.New() || o.Repeat {
		return nil
	}
	if first, found := simulate.FactOf[simulate.CreatedFirst](o); found {
		return &plan.Finding{
			Code: plan.NotOwned, Severity: plan.Blocker,
			Message: fmt.Sprintf("The release %s creates it first, and Helm refuses an object of another release.", first.By),
			Fix:     advice("Take it out of one of the two charts."),
		}
	}
	if !o.Live.Exists() || o.Adopted {
		return nil
	}
	release := in.Release
	finding := &plan.Finding{
		Code: plan.NotOwned, Severity: plan.Blocker, Fatal: in.KnownToHelmDiff && in.Name == plan.Install && !in.Checks.DisableValidation,
		Message: "It exists without this release's ownership metadata, so Helm refuses to import it.",
		Fix: fix(
			in.kubectlOn(o, "label", merge.ManagedByLabel+"=Helm", "--overwrite"),
			in.kubectlOn(o, "annotate", merge.NameAnnotation+"="+release.Name, merge.NamespaceAnnotation+"="+release.Namespace, "--overwrite")),
	}
	if owner := merge.ReleaseOf(o.Live.Object); owner.Name != "" && owner != release {
		finding.Message = fmt.Sprintf("It belongs to the release %s, so Helm refuses to import it (invalid ownership metadata).", owner)
		finding.Fix = fix(in.protectFrom(owner, o), finding.Fix)
	} else if o.Stored != nil {
		finding.Message += " Helm checks this because its apiVersion changes."
	}
	if first, runs := deploy.Find[deploy.ProgramRunsFirst](in.Notes); runs {
		finding.Severity, finding.Fatal = plan.Warning, false
		finding.Message += " It passes only if " + in.condition(simulate.HookClears{Job: first.Hook}) + "."
	}
	if _, guessed := deploy.Find[deploy.ValuesIncomplete](in.Notes); guessed {
		finding.Severity, finding.Fatal = plan.Warning, false
		finding.Message += " It passes only if " + in.condition(simulate.Placeholders{}) + "."
	}
	return finding
}

// protectFrom keeps an object's old release from deleting it. An upgrade of that release heeds the live
// object's keep policy, but an uninstall reads only its own stored manifest.
func (in *Input) protectFrom(owner merge.Release, o *simulate.Outcome) string {
	lines := []string{
		advice("Do NOT run `helm uninstall " + owner.Name + "` while its chart still has this object: that deletes it, whatever its annotations say."),
		advice("First upgrade " + owner.String() + " to a chart without it; the keep policy below lets it stay then."),
	}
	if records := in.Records; records != "" {
		forget := in.kubectl(owner.Namespace, "delete", records, "-l", "owner=helm,name="+owner.Name)
		lines = append(lines, advice("Or end that release without deleting any of its objects: "+forget))
	}
	return fix(append(lines, in.kubectlOn(o, "annotate", merge.PolicyAnnotation+"=keep", "--overwrite"))...)
}
