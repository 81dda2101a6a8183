package flux

import (
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Circumstances are what bears on a HelmRelease or a Kustomization besides its own spec.
type Circumstances struct {
	// SuspendedSource names a source that takes in no new files, or a dependency that takes up no commit.
	SuspendedSource string
	// Lags says that what declares it is suspended, so that the cluster may have an older spec than the repository.
	Lags  bool
	Stops []Stop
	// Upset is set if Flux may delete the HelmRelease or the Kustomization itself, against what the commit asks for.
	Upset *Upset
	// Account is nil where Flux acts with its own rights.
	Account *deploy.Account
}

// around returns the script with the circumstances among its notes.
func (c Circumstances) around(script deploy.Script) deploy.Script {
	if c.SuspendedSource != "" {
		script.Notes = append(script.Notes, SourceSuspended{Source: c.SuspendedSource})
	}
	for _, stop := range c.Stops {
		script.Notes = append(script.Notes, stop)
	}
	if c.Upset != nil {
		script.Notes = append(script.Notes, *c.Upset)
	}
	if !script.Removes {
		script.RunsAs = c.Account
	}
	return script
}

// The notes on Flux's scripts.
type (
	// Suspended says that Flux does nothing until it is resumed. Waiting holds the objects that would change, if that is Known.
	Suspended struct {
		Waiting []*manifest.Object
		Known   bool
		// Source is set if it is that which is suspended.
		Source string
	}
	// SourceSuspended says that whatever comes from the source's files waits until that is resumed.
	SourceSuspended struct{ Source string }
	// RemovedLate says that the commit deletes a Kustomization which leaves its objects, and may apply the commit's files first.
	RemovedLate struct{}
	// ForcedByOldSpec is on an item. It says that the commit takes force out of a Kustomization, which may apply the item first.
	ForcedByOldSpec struct{ By plan.Object }
	// NotUpgraded holds the objects that a chart edits under the same version, for which Flux sees no need to upgrade.
	// Unless it is Certain, a changed post-renderer may make it.
	NotUpgraded struct {
		Objects []*manifest.Object
		Certain bool
	}
	// NotPacked names the files of a chart that are edited under the same version, and that an upgrade does not see.
	NotPacked struct{ Files []string }
	// Reinstalled says that the release is uninstalled and installed anew, because one of its names changes. InPlace is
	// the setting that would avoid that, if there is one.
	Reinstalled struct{ Changed, InPlace string }
	// HoldsUp names the releases that get no further until this script has succeeded.
	HoldsUp struct{ Releases []string }
)

// Stop is the note that Flux fails, or waits, before it writes anything.
type Stop struct {
	Why StopReason
	// Name is that of the object that it is about.
	Name    string
	Certain bool
}

// StopReason is why Flux does not start.
type StopReason int

// The reasons.
const (
	LacksValues StopReason = iota
	LacksDependency
	// CrossesNamespaces is a reference that the controller's --no-cross-namespace-refs forbids.
	CrossesNamespaces
	// HookNamedLikeObject fails the post-renderers, which get hooks and manifest as one stream.
	HookNamedLikeObject
)

// Upset is the note, on a script or an item, that Flux may delete or keep objects otherwise than the commit asks for.
type Upset struct {
	Why UpsetReason
	// Object is what Flux may delete, with all that it deploys. By is what would do so, and To what has it in the end.
	Object, By, To plan.Object
}

// UpsetReason is the cause of an Upset.
type UpsetReason int

// The reasons. All but the last are races.
const (
	// OldSpecDeletes and OldSpecKeeps are for a Kustomization that meets the commit's files before it gets the commit's spec.
	OldSpecDeletes UpsetReason = iota
	OldSpecKeeps
	// Moves is for an object that one Kustomization prunes and another applies.
	Moves
	// HandsOver is for a Helm release that one HelmRelease uninstalls and another installs.
	HandsOver
	// ForcedOut is for a HelmRelease or a Kustomization that is invalid, under a Kustomization with force.
	ForcedOut
)

// suspended returns the script of a procedure that does not start.
func suspended(operation deploy.Operation, note Suspended) deploy.Script {
	operation.Command, operation.ChangesRecord = "", false
	return deploy.Script{Operation: operation, Notes: []deploy.Note{note}}
}
