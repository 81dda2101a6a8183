package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func notOwned(f *Facts, step *Step) *plan.Finding {
	if !step.New() || step.Repeat || f.Flags.TakeOwnership {
		return nil
	}
	id := step.Desired.ID()
	if creator, found := f.Earlier.Creates[id]; found && step.Live == nil {
		return &plan.Finding{
			Code: plan.NotOwned, Severity: plan.Blocker,
			Message: fmt.Sprintf("The release %s creates it first, and Helm refuses an object of another release.", creator),
			Fix:     advice("Take it out of one of the two charts."),
		}
	}
	if step.Live == nil || f.Release.Owns(step.Live) {
		return nil
	}
	finding := &plan.Finding{
		Code: plan.NotOwned, Severity: plan.Blocker, Fatal: f.Operation == plan.Install && !f.Flags.DisableValidation,
		Message: "It exists without this release's ownership metadata, so Helm refuses to import it.",
		Fix: fix(
			f.kubectlOn(step, "label", merge.ManagedByLabel+"=Helm", "--overwrite"),
			f.kubectlOn(step, "annotate", merge.NameAnnotation+"="+f.Release.Name, merge.NamespaceAnnotation+"="+f.Release.Namespace, "--overwrite")),
	}
	if owner := merge.ReleaseOf(step.Live); owner.Name != "" && owner != f.Release {
		finding.Message = fmt.Sprintf("It belongs to the release %s, so Helm refuses to import it (invalid ownership metadata).", owner)
		finding.Fix = fix(advice("The keep policy stops "+owner.String()+" from deleting it once its chart drops it."),
			f.kubectlOn(step, "annotate", merge.PolicyAnnotation+"=keep", "--overwrite"), finding.Fix)
	} else if step.Stored != nil {
		finding.Message += " Helm checks this because its apiVersion changes."
	}
	return finding
}
