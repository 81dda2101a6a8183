package check

import (
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/plan"
)

func crdOrder(in *Input, o *simulate.Outcome) *plan.Finding {
	if o.Serving != simulate.Late {
		return nil
	}
	finding := &plan.Finding{Code: plan.CRDOrder, Severity: plan.Blocker, Fatal: in.KnownToHelmDiff}
	// With no cluster to look at, a file of crds/ may well have been applied by hand.
	mayBeThere := in.Offline && o.Definition.Origin == crd.CRDsFolder
	_, hookMayBring := simulate.FactOf[simulate.HookMayWriteCRD](o)
	if in.Checks.DisableValidation || hookMayBring || mayBeThere {
		finding.Severity, finding.Fatal = plan.Warning, false
	}
	var why string
	switch definition := o.Definition; definition.Origin {
	case crd.CRDsFolder:
		why, finding.Fix = "is in crds/, which Helm applies only on a first install without --skip-crds", in.applyCRDs()
		if in.CRDs.Applies() {
			why = "is in crds/, but Helm leaves the older one in the cluster as it is"
		} else if in.Settings.CRDs != "" {
			why = "is in crds/, which this " + in.Entry + " skips"
		}
	case crd.OtherRelease:
		why, finding.Fix = "comes with the release "+definition.From+", which this one does not need", advice("Add "+definition.From+" to the needs of this release.")
		if in.Deployer == "Terraform" {
			finding.Fix = advice("Add " + definition.From + " to the depends_on of this release.")
		}
		if held, _ := deploy.Find[flux.HoldsUp](in.Notes); slices.Contains(held.Releases, definition.From) {
			finding.Message = fmt.Sprintf("Flux tries all objects before it applies any, and finds no %s (%s). Its CRD comes with %s, which waits for this %s, so neither gets any further.",
				o.Desired.Kind, o.Desired.APIVersion, definition.From, in.Entry)
			finding.Fix = advice("Move it to a Kustomization of its own that has this one in dependsOn.")
			return finding
		}
		if in.Retries {
			return &plan.Finding{
				Code: plan.CRDPending, Severity: plan.Note,
				Message: fmt.Sprintf("Its CRD comes with %s, which this one does not wait for, so %s may have to try again.", definition.From, in.Deployer),
			}
		}
	default:
		why = "is part of this same release, and Helm reads all objects before it creates any"
		finding.Fix = advice("Move the CRD to a release of its own that is installed first, or to crds/ for a first install.")
	}
	finding.Message = fmt.Sprintf("Helm will find no matches for %s (%s): the CRD %s %s.", o.Desired.Kind, o.Desired.APIVersion, o.Definition.Object.Name, why)
	return finding
}
