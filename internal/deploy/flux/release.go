// Package flux makes the scripts of Flux's helm-controller and kustomize-controller.
package flux

import (
	"cmp"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	sdk "github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

const (
	name = "Flux"
	// manager is the field manager of all that a HelmRelease writes.
	manager = "helm-controller"
)

// HelmRelease is how Flux runs Helm for one. It is a deploy.Deployer.
type HelmRelease struct {
	StorageNamespace     string
	OnInstall, OnUpgrade Action
	CreateNamespace      bool
	// PreserveValues is Helm's --reuse-values, and Force its --force-replace.
	PreserveValues, Force bool
	HistoryMax            int
	// UninstallsWithoutHooks is Helm's --no-hooks, for an uninstall, and Cascade its --cascade.
	UninstallsWithoutHooks bool
	Cascade                string
	// UninstallsOnFailure says that a failed upgrade is cured so, and not by a rollback.
	UninstallsOnFailure bool
	// CorrectsDrift says that Flux sets the live objects back, but for the fields to which Leaves points.
	CorrectsDrift bool
	Leaves        func(live *manifest.Object) []string
	// RunsHelm3 says that helm-controller is older than Helm 4.
	RunsHelm3 bool
	// CombinesHooks says that hooks and manifest are post-rendered as one stream. VersionAssumed says that nothing has told
	// the controller's version, on which that hangs.
	CombinesHooks, VersionAssumed bool
	// RenamesChartInPlace says that another chart's name is an upgrade, and no uninstall.
	RenamesChartInPlace bool
	// FollowsRevision says that a chart which is edited gets a version of its own, and so is deployed.
	FollowsRevision bool
	// Suspended says that it deploys nothing until that is lifted, and Cascades that the release is uninstalled when the
	// HelmRelease leaves the repository.
	Suspended, Cascades bool
	// CRDLabels are added to the CRDs of crds/, which pass through no post-renderer.
	CRDLabels map[string]string

	Circumstances
	// Packing stands for the settings with which Flux packs a chart in git, once for each version. It is empty for other charts.
	Packing string
	// PostRendering stands for its post-renderers and common metadata, whose change makes Flux upgrade.
	PostRendering string
	// Ciphertext stands for the encrypted values that reach the chart unread. Another one is a change, whatever is rendered.
	Ciphertext string
	// HasPlaceholders says that made-up text stands in its objects for values that could not be had.
	HasPlaceholders bool

	// Live is what the HelmRelease in the cluster has made so far, if there is one.
	Live *Previous
	// IsNew says that the cluster lacks the HelmRelease, so that Flux upgrades whatever release it finds under its name.
	// Succeeds says that it finds none, as another HelmRelease uninstalls that. Leaving says that this is such a one.
	IsNew, Succeeds, Leaving bool
}

// Action is what differs between an install and an upgrade.
type Action struct {
	// ServerSide is "true", "false" or "auto", as Helm's flag.
	ServerSide             string
	NoHooks, TakeOwnership bool
	CRDs                   deploy.CRDPolicy
	Wait                   deploy.Wait
}

// Previous is the Helm release that a HelmRelease has made so far.
type Previous struct {
	merge.Release
	StorageNamespace, Packing, PostRendering, Ciphertext string
}

// client returns Flux's own Helm in the place of the user's, whose flags can only leave the hooks out.
func (r HelmRelease) client(user helm.Client, action Action) helm.Client {
	user.Version, user.Flags = r.helm(), deploy.Flags{
		Checks: user.Flags.Checks, Cascade: r.Cascade,
		Install: true, CreateNamespace: r.CreateNamespace, HistoryMax: r.HistoryMax, ForceConflictsIfServerSide: true,
		ServerSide: action.ServerSide, TakeOwnership: action.TakeOwnership, NoHooks: action.NoHooks || user.Flags.NoHooks,
	}
	return user
}

func (r HelmRelease) helm() sdk.Version {
	if r.RunsHelm3 {
		return sdk.BuiltIn(3)
	}
	return sdk.BuiltIn(4)
}

func (r HelmRelease) action(upgrades bool) Action {
	if upgrades {
		return r.OnUpgrade
	}
	return r.OnInstall
}

// asFluxRuns adjusts Helm's command to what helm-controller does around it.
func (r HelmRelease) asFluxRuns(command helm.Command, upgrades bool) helm.Command {
	command.Traits, command.HasPlaceholders = traits(command.Command), r.HasPlaceholders
	// It unlocks a release that is pending, and forces only what it applies client-side.
	command.Obstacle = deploy.NoObstacle
	command.Method.Replace = r.Force && upgrades && !command.Method.ServerSide
	command.CRDs, command.Wait = r.action(upgrades).CRDs, r.action(upgrades).Wait
	// Flux means to leave a CRD that exists, but its "create" is then an apply.
	if command.CRDs == deploy.CreateCRDs && command.Method.ServerSide {
		command.CRDs = deploy.ReplaceCRDs
	}
	if command.Record != nil && (r.Succeeds || r.storageNamespace(command.Release) != command.Release.Namespace) {
		command.Record.Elsewhere = true
	}
	return command
}

func (r HelmRelease) storageNamespace(release merge.Release) string {
	return cmp.Or(r.StorageNamespace, release.Namespace)
}

// traits are those of a HelmRelease, for the section of its spec that holds the settings of the action at hand.
func traits(section string) deploy.Traits {
	return deploy.Traits{
		Deployer: name, Writer: "Helm", Entry: "HelmRelease", Retries: true,
		Settings: deploy.Settings{Replace: "spec.upgrade.force", CRDs: "spec." + section + ".crds"},
	}
}

// newTarget names the change, if there is one, for which Flux uninstalls a release and installs it anew.
func (r HelmRelease) newTarget(release merge.Release, previous *Previous, otherChart bool) (change Reinstalled, isNew bool) {
	switch {
	case previous != nil && previous.Name != release.Name:
		change.Changed = "name"
	case previous != nil && previous.Namespace != release.Namespace:
		change.Changed = "target namespace"
	case previous != nil && cmp.Or(previous.StorageNamespace, previous.Namespace) != r.storageNamespace(release):
		change.Changed = "storage namespace"
	case otherChart && !r.RenamesChartInPlace:
		change = Reinstalled{Changed: "chart", InPlace: "spec.upgrade.chartNameChangeStrategy to InPlaceUpdate"}
	}
	return change, change.Changed != ""
}
