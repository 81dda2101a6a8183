package helm

import (
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Uninstall returns what `helm uninstall` does. For a release that is not installed, that is nothing.
func (c Client) Uninstall() Command {
	if c.History.Baseline() == nil {
		nothing := Comparison(c.Release)
		nothing.Name = plan.Uninstall
		return nothing
	}
	uninstall := c.command(plan.Uninstall, "uninstall", "delete")
	// Helm 4 applies these hooks on the server, however the release was written.
	uninstall.Method = merge.Method{ServerSide: c.Version.Major() >= 4}
	uninstall.ChangesRecord, uninstall.Removes = true, true
	return uninstall
}

// Uninstalls notes on an item of the old side what an uninstall does with it, and returns its deletion, or nil.
func (c Command) Uninstalls(item *deploy.Item) *deploy.Delete {
	item.Keep.InManifest = true
	// Any value of the policy spares the object. For the items of a list, it is the list's own that counts.
	policy, hasPolicy := item.Stored.Document().Annotation(merge.PolicyAnnotation)
	switch {
	case item.Part == deploy.InCRDs:
		item.Kept = deploy.Kept{Because: deploy.FromCRDsFolder}
	case c.RunsHook(item.Stored) && item.DeletedOnSuccess():
	case item.Part == deploy.InHooks:
		item.Kept = deploy.Kept{Because: deploy.IsHook}
	case hasPolicy:
		// Helm does not read what it keeps.
		item.Kept, item.ReadsStored = keptByPolicy(policy), false
	default:
		return &deploy.Delete{
			Item: item, Purpose: deploy.Prune, SparesUnowned: c.Client.Version.UninstallSparesUnowned(), Orphans: c.Client.Flags.Cascade == "orphan",
		}
	}
	return nil
}

func keptByPolicy(policy string) deploy.Kept {
	return deploy.Kept{Because: deploy.ObjectHas, Setting: merge.PolicyAnnotation + ": " + policy}
}
