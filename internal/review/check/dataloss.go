package check

import (
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func dataLoss(in *Input, o *simulate.Outcome) *plan.Finding {
	for _, find := range []func(*Input, *simulate.Outcome) (message, cure string){
		deletedOnNewAPIVersion, deletedWithData, madeAnew, stillTerminating, claimsDeleted,
	} {
		if message, cure := find(in, o); message != "" {
			if upset, found := in.upsetOf(o); found && upset.Why != flux.ForcedOut && upset.Why != flux.HandsOver {
				message, cure = "This hangs on a race. "+message, upsetCure(upset)
			} else if found {
				cure = upsetCure(upset)
			}
			return &plan.Finding{Code: plan.DataLoss, Severity: plan.Warning, Message: message, Fix: cure}
		}
	}
	return nil
}

// upsetOf returns what makes Flux delete the object against the commit's wish, if anything does.
func (in *Input) upsetOf(o *simulate.Outcome) (flux.Upset, bool) {
	if own := upsetsOf(o); len(own) > 0 {
		return own[0], true
	}
	return deploy.Find[flux.Upset](in.Notes)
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

func deletedOnNewAPIVersion(_ *Input, o *simulate.Outcome) (message, cure string) {
	bug, found := deploy.Find[deploy.DeletedAfterUpdate](o.Notes)
	if !found {
		return "", ""
	}
	return "Its apiVersion changes, and Helm " + bug.Helm + " deletes such an object after it has updated it.", advice("Upgrade with Helm 4.1.1 or later.")
}

func deletedWithData(in *Input, o *simulate.Outcome) (message, cure string) {
	object := o.Object()
	_, inUse := simulate.FactOf[simulate.InUse](o)
	knownEmpty := crd.Is(object) && o.Live.Known() && !inUse
	if !o.Deleted() || goesWith(object) == "" || knownEmpty {
		return "", ""
	}
	return "It is deleted, and with it " + goesWith(object) + ".", in.keep(o)
}

func madeAnew(in *Input, o *simulate.Outcome) (message, cure string) {
	replaced, found := simulate.FactOf[simulate.Replaced](o)
	if !found || goesWith(o.Object()) == "" {
		return "", ""
	}
	loss := " and makes it anew, and with it goes " + goesWith(o.Object()) + "."
	if o.Failure.Certain() {
		loss = ", and with it goes " + goesWith(o.Object()) + ". It then fails to make it anew."
	}
	switch replaced.Purpose {
	case deploy.MakeWayForHook:
		return "It is a hook, so " + in.Writer + " deletes it" + loss, advice("Make it an object of the manifest, or a hook of pre-install alone.")
	case deploy.ForceReplace:
		return "It has the sync options Force=true and Replace=true, so each sync deletes it" + loss,
			advice("Take Force=true out of its sync options, in the cluster too, before anything else is deployed.")
	case deploy.Reinstall:
		if in.KeepsNoRecord {
			return in.Deployer + " prunes it" + loss, in.keep(o)
		}
		return in.Deployer + " deletes it with the old release" + loss, in.keep(o)
	}
	return "It cannot be updated, so " + in.Writer + " deletes it" + loss, advice("Undo the change, or back up what it holds first.")
}

func stillTerminating(in *Input, o *simulate.Outcome) (message, cure string) {
	terminating := fieldpath.Get[any](o.Live.Object, "metadata", "deletionTimestamp") != nil
	if !terminating || !o.Managed() || o.Desired == nil || goesWith(o.Desired) == "" {
		return "", ""
	}
	return "It is being deleted already. " + in.Writer + " takes it as it is; then it goes, and with it " + goesWith(o.Desired) + ".",
		advice("A deletion cannot be called off. Back up what it holds, wait until it is gone, and then " + in.Command + ".")
}

func claimsDeleted(in *Input, o *simulate.Outcome) (message, cure string) {
	var lost []string
	for _, claim := range simulate.FactsOf[simulate.Claim](o) {
		if claim.Lost {
			lost = append(lost, claim.Name)
		}
	}
	const policy = "persistentVolumeClaimRetentionPolicy"
	switch {
	case len(lost) == 0:
		return "", ""
	case o.Deleted() || isReplaced(o):
		return "It is deleted, and its " + policy + " deletes its claims with it: " + some(lost) + ".",
			fix(advice("To keep them, run this first, and wait until the claims no longer name it in their ownerReferences."),
				in.kubectlOn(o, "patch", "-p", `{"spec":{"`+policy+`":{"whenDeleted":"Retain"}}}`))
	}
	return "It is scaled down, and its " + policy + " deletes the claims of the pods that go: " + some(lost) + ".",
		advice("To keep them, set " + policy + ".whenScaled to Retain in the chart or its values.")
}

func isReplaced(o *simulate.Outcome) bool {
	_, replaced := simulate.FactOf[simulate.Replaced](o)
	return replaced
}

// keep says how to stop the deployer from deleting the object.
func (in *Input) keep(o *simulate.Outcome) string {
	switch keep := o.Keep; {
	case !keep.InManifest:
		return in.kubectlOn(o, "annotate", keep.Key+"="+keep.Value, "--overwrite")
	case o.Stored.Document() != o.Stored:
		return advice("An uninstall reads no keep policy inside a List. To keep it, first upgrade to a chart that has it outside, with " + keep.Key + ": " + keep.Value)
	default:
		return advice("To keep it, first upgrade to a chart that gives it the annotation " + keep.Key + ": " + keep.Value)
	}
}
