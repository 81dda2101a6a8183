package check

import (
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func orphan(in *Input, o *simulate.Outcome) *plan.Finding {
	if !o.Leaves() || !o.Kept.Stays() {
		return nil
	}
	return &plan.Finding{
		Code: plan.Orphaned, Severity: plan.Warning,
		Message: "It leaves the release but stays in the cluster: " + in.whyKept(o.Kept) + ".",
		Fix:     fix(advice("If nothing needs it any more, delete it afterwards."), in.kubectlOn(o, "delete")),
	}
}

func (in *Input) whyKept(kept deploy.Kept) string {
	return map[deploy.KeptBecause]string{
		deploy.ObjectHas:           "it has " + kept.Setting,
		deploy.EntryHas:            "its " + in.Entry + " has " + kept.Setting,
		deploy.EntryIsSuspended:    "its " + in.Entry + " is suspended",
		deploy.EntryDoesNotPrune:   "the " + in.Entry + " does not prune by itself",
		deploy.EntryWouldBeEmpty:   "the " + in.Entry + " would have no objects left, and so does not sync by itself without allowEmpty",
		deploy.EntryDoesNotCascade: "its entry leaves the repository, and " + in.Deployer + " is not set to delete what that has deployed",
		deploy.UntrackedCRD:        in.Deployer + " does not track CRDs",
		deploy.UntrackedNamespace:  in.Deployer + " does not track the namespace that it creates",
		deploy.FromCRDsFolder:      in.Writer + " never deletes what came from crds/",
		deploy.IsHook:              in.Writer + " does not delete hooks",
		deploy.SoughtElsewhere:     "its manifest names no namespace, and " + in.Deployer + " looks for it in the release's new one",
		deploy.NotOwned:            "it no longer has this release's ownership metadata",
		deploy.Unreadable:          "its conversion webhook fails, and " + in.Writer + " passes over what it cannot read",
		deploy.DeletionRefused:     "a policy refuses its deletion, and " + in.Writer + " goes on",
	}[kept.Because]
}

// KeepFor is the fix for an orphan that another release of the batch has.
func KeepFor(release string) string {
	return advice("Do not delete it: " + release + " now deploys it.")
}

// Abandoned returns the findings for a release that has left its list. limits says what is not known of it.
func Abandoned(release merge.Release, limits []side.Unchecked, wording Wording) []plan.Finding {
	in := Input{Wording: wording}
	in.Release, in.To.Unchecked = release, limits
	return append([]plan.Finding{{
		Code: plan.Orphaned, Severity: plan.Warning,
		Message: "The release is no longer listed. That does not uninstall it: all its objects stay in the cluster, and nothing updates them.",
		Fix:     fix(advice("To remove it, keep its entry and add `installed: false`, or run:"), in.helm("uninstall", in.Release.Name)),
	}}, notChecked(&in)...)
}
