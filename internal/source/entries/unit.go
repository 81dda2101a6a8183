package entries

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

// unitOf returns the unit for an entry of a commit, which is nil for the working tree. All that the entry does not
// say is as in like.
func unitOf(entry gitops.Entry, like source.Unit, commit *checkout.Base) source.Unit {
	unit, release := like, entry.Release
	unit.Name, unit.Namespace, unit.DeclaredBy = entry.Name, cmp.Or(entry.Namespace, "default"), &entry.Object
	unit.Needs, unit.Absent = entry.Needs, entry.Absent
	unit.Listed = source.Listed{Fingerprint: entry.Inputs, Doubts: entry.Doubts}
	// Both deployers write each object anew, so its spelling is no change.
	unit.Diff.Normalize, unit.Diff.Ignore = true, slices.Concat(like.Diff.Ignore, entry.Ignore)
	if entry.Cluster != "" {
		unit.Cluster.Context = entry.Cluster
		unit.ClusterHint = fmt.Sprintf("It is deployed to the cluster %s, which needs a context of that name in the kubeconfig; or plan with --base", entry.Cluster)
	}
	// The cluster in which Argo CD runs is known to serve its kinds.
	if entry.Application != nil && entry.Cluster == "" {
		const group = "argoproj.io/v1alpha1"
		unit.Input.APIVersions = slices.Concat(like.Input.APIVersions, []string{group, group + "/Application", group + "/ApplicationSet", group + "/AppProject"})
	}
	declared := &load.Declared{
		Parts: entry.Parts, Unrenderable: entry.Unrenderable, Arrange: entry.Arrange,
		Secrets: entry.Secrets, Unchecked: entry.Unchecked, Resolved: entry.Notes,
	}
	unit.Deployer = entry.Deployer()
	if release != nil {
		declared.AsRelease, declared.ReuseValues = true, release.PreserveValues
		skipsHooks := release.OnInstall.NoHooks && release.OnUpgrade.NoHooks
		unit.Flags.NoHooks = like.Flags.NoHooks || skipsHooks
		// Only the live objects show what Flux sets back.
		unit.Flags.ThreeWay = like.Flags.ThreeWay || release.CorrectsDrift && like.Flags.AsksCluster()
	}
	unit.Input.Declared, unit.Input.Origin.Base = declared, commit
	return unit
}
