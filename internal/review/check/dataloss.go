package check

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func dataLoss(in *Input, step *simulate.Step) *plan.Finding {
	for _, find := range []func(*Input, *simulate.Step) (message, cure string){
		deletedOnNewAPIVersion, deletedWithData, madeAnew, stillTerminating, claimsDeleted,
	} {
		if message, cure := find(in, step); message != "" {
			return &plan.Finding{Code: plan.DataLoss, Severity: plan.Warning, Message: message, Fix: cure}
		}
	}
	return nil
}

// goesWith says what is lost with the object. It is empty for one that holds no data.
func goesWith(object *manifest.Object) string {
	switch {
	case crd.Is(object):
		return "every object of its kind in every namespace"
	case object.Group() != "":
		return ""
	case object.Kind == "PersistentVolumeClaim":
		return "the data on its volume unless that is set to Retain"
	case object.Kind == "Namespace":
		return "everything in it"
	}
	return ""
}

func deletedOnNewAPIVersion(in *Input, step *simulate.Step) (message, cure string) {
	version := in.Operation.Helm
	if !step.New() || step.Stored == nil || in.Operation.Deployer != nil || !version.DeletesOnNewAPIVersion() {
		return "", ""
	}
	return "Its apiVersion changes, and Helm " + version.Version + " deletes such an object after it has updated it.", advice("Upgrade with Helm 4.1.1 or later.")
}

func deletedWithData(in *Input, step *simulate.Step) (message, cure string) {
	object := step.Object()
	knownEmpty := crd.Is(object) && step.Live.Known() && !step.InUse
	if !step.Deleted() || goesWith(object) == "" || knownEmpty {
		return "", ""
	}
	return "It is deleted, and with it " + goesWith(object) + ".", in.keep(step)
}

func madeAnew(in *Input, step *simulate.Step) (message, cure string) {
	if !step.Replaces || goesWith(step.Object()) == "" {
		return "", ""
	}
	loss := " and makes it anew, and with it goes " + goesWith(step.Object()) + "."
	switch {
	case step.Part == simulate.InHooks:
		return "It is a hook, so " + in.deployer() + " deletes it" + loss, advice("Make it an object of the manifest, or a hook of pre-install alone.")
	case in.Operation.UninstallsFirst != "":
		return "Flux deletes it with the old release" + loss, in.keep(step)
	}
	return "It cannot be updated, so " + in.deployer() + " deletes it" + loss, advice("Undo the change, or back up what it holds first.")
}

func stillTerminating(in *Input, step *simulate.Step) (message, cure string) {
	terminating := fieldpath.Get[any](step.Live.Object, "metadata", "deletionTimestamp") != nil
	if !terminating || !step.Managed() || step.Desired == nil || goesWith(step.Desired) == "" {
		return "", ""
	}
	return "It is being deleted already. " + in.deployer() + " takes it as it is; then it goes, and with it " + goesWith(step.Desired) + ".",
		advice("A deletion cannot be called off. Back up what it holds, wait until it is gone, and then " + in.Operation.Command + ".")
}

func claimsDeleted(in *Input, step *simulate.Step) (message, cure string) {
	var lost []string
	for _, claim := range step.Claims {
		if claim.Lost {
			lost = append(lost, claim.Name)
		}
	}
	const policy = "persistentVolumeClaimRetentionPolicy"
	switch {
	case len(lost) == 0:
		return "", ""
	case step.Deleted() || step.Replaces:
		return "It is deleted, and its " + policy + " deletes its claims with it: " + some(lost) + ".",
			fix(advice("To keep them, run this first, and wait until the claims no longer name it in their ownerReferences."),
				in.kubectlOn(step, "patch", "-p", `{"spec":{"`+policy+`":{"whenDeleted":"Retain"}}}`))
	}
	return "It is scaled down, and its " + policy + " deletes the claims of the pods that go: " + some(lost) + ".",
		advice("To keep them, set " + policy + ".whenScaled to Retain in the chart or its values.")
}

// keep says how to stop Helm from deleting the object. An upgrade reads the policy from the live object,
// and an uninstall from the stored manifest.
func (in *Input) keep(step *simulate.Step) string {
	switch {
	case in.Operation.Syncs():
		return in.kubectlOn(step, "annotate", in.Operation.OptionsOf(step.Object()).KeepWith, "--overwrite")
	case !in.Operation.Removes && in.Operation.UninstallsFirst == "":
		return in.kubectlOn(step, "annotate", merge.PolicyAnnotation+"=keep", "--overwrite")
	case step.Stored.Document() != step.Stored:
		return advice("An uninstall reads no keep policy inside a List. To keep it, first upgrade to a chart that has it outside, with " +
			merge.PolicyAnnotation + ": keep")
	}
	return advice("To keep it, first upgrade to a chart that gives it the annotation " + merge.PolicyAnnotation + ": keep")
}
