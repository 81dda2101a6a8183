package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func notOwned(in *Input, step *simulate.Step) *plan.Finding {
	operation := in.Operation
	if !operation.ChecksOwnership || operation.Flags.TakeOwnership || !step.New() || step.Repeat {
		return nil
	}
	if step.CreatedBy != (merge.Release{}) {
		return &plan.Finding{
			Code: plan.NotOwned, Severity: plan.Blocker,
			Message: fmt.Sprintf("The release %s creates it first, and Helm refuses an object of another release.", step.CreatedBy),
			Fix:     advice("Take it out of one of the two charts."),
		}
	}
	if !step.Live.Exists() || step.Adopted {
		return nil
	}
	release := operation.Release
	finding := &plan.Finding{
		Code: plan.NotOwned, Severity: plan.Blocker, Fatal: operation.AsHelmDiffWould() && operation.Name == plan.Install && !operation.Flags.DisableValidation,
		Message: "It exists without this release's ownership metadata, so Helm refuses to import it.",
		Fix: fix(
			in.kubectlOn(step, "label", merge.ManagedByLabel+"=Helm", "--overwrite"),
			in.kubectlOn(step, "annotate", merge.NameAnnotation+"="+release.Name, merge.NamespaceAnnotation+"="+release.Namespace, "--overwrite")),
	}
	if owner := merge.ReleaseOf(step.Live.Object); owner.Name != "" && owner != release {
		finding.Message = fmt.Sprintf("It belongs to the release %s, so Helm refuses to import it (invalid ownership metadata).", owner)
		finding.Fix = fix(in.protectFrom(owner, step), finding.Fix)
	} else if step.Stored != nil {
		finding.Message += " Helm checks this because its apiVersion changes."
	}
	return finding
}

// protectFrom keeps an object's old release from deleting it. An upgrade of that release heeds the live
// object's keep policy, but an uninstall reads only its own stored manifest.
func (in *Input) protectFrom(owner merge.Release, step *simulate.Step) string {
	lines := []string{
		advice("Do NOT run `helm uninstall " + owner.Name + "` while its chart still has this object: that deletes it, whatever its annotations say."),
		advice("First upgrade " + owner.String() + " to a chart without it; the keep policy below lets it stay then."),
	}
	if records := in.Operation.History.Resource; records != "" {
		forget := in.kubectl(owner.Namespace, "delete", records, "-l", "owner=helm,name="+owner.Name)
		lines = append(lines, advice("Or end that release without deleting any of its objects: "+forget))
	}
	return fix(append(lines, in.kubectlOn(step, "annotate", merge.PolicyAnnotation+"=keep", "--overwrite"))...)
}
