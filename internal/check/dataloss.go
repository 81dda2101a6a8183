package check

import (
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func dataLoss(f *Facts, step *Step) *plan.Finding {
	object := step.Object()
	if step.New() && step.Stored != nil && f.Rendered != nil && f.Helm.DeletesOnNewAPIVersion() {
		return &plan.Finding{
			Code: plan.DataLoss, Severity: plan.Warning, Fix: advice("Upgrade with Helm 4.1.1 or later."),
			Message: "Its apiVersion changes, and Helm " + f.Helm.Version + " deletes such an object after it has updated it.",
		}
	}
	if !step.Deleted() || !holdsData(object) || crd.Is(object) && step.Read && !step.InUse {
		return nil
	}
	finding := &plan.Finding{Code: plan.DataLoss, Severity: plan.Warning, Fix: f.keep(step)}
	switch object.Kind {
	case "PersistentVolumeClaim":
		finding.Message = "It is deleted, and with it the data on its volume unless that is set to Retain."
	case "Namespace":
		finding.Message = "It is deleted, and with it everything in it."
	default:
		finding.Message = "It is deleted, and with it every object of its kind in every namespace."
	}
	return finding
}

func holdsData(object *manifest.Object) bool {
	return crd.Is(object) || object.Group() == "" && (object.Kind == "PersistentVolumeClaim" || object.Kind == "Namespace")
}

// keep says how to stop Helm from deleting the object. An upgrade reads the policy from the live object,
// and an uninstall from the stored manifest.
func (f *Facts) keep(step *Step) string {
	if f.Operation == plan.Uninstall {
		return advice("To keep it, first upgrade to a chart that gives it the annotation " + merge.PolicyAnnotation + ": keep")
	}
	return f.kubectlOn(step, "annotate", merge.PolicyAnnotation+"=keep", "--overwrite")
}
