package simulate

import (
	"errors"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Deployment is one release, and the Helm and the flags that are to act on it.
type Deployment struct {
	Release merge.Release
	History store.History
	Helm    helm.Version
	Flags   Flags
	// Deployer is nil for Helm's command line. Previous is set where it is known what Flux has deployed so far.
	Deployer *deploy.Rules
	Previous *deploy.Previous
}

// Operation is what a deployer does. All that differs between upgrade, rollback and uninstall, and between
// the versions of Helm, is data here.
type Operation struct {
	Deployment
	// Name is what a plan calls the operation.
	Name plan.Operation
	// Command is the deployer's word for it, and empty for a comparison, which runs nothing.
	Command string
	// RollbackTo is the revision that a rollback brings back.
	RollbackTo *helm.Release
	// Obstacle is why the deployer refuses the release as it stands.
	Obstacle Obstacle
	// ChangesRecord says that the operation is a change even if no object changes.
	ChangesRecord bool
	// StartsFromNothing says that the old side is not deployed: its install failed, or it was uninstalled.
	StartsFromNothing bool
	// Offline says that there is no cluster, and that the old side stands for all that is deployed.
	Offline bool

	// Events are those of the hooks that run before and after the manifest is written.
	Events []string
	Method merge.Method

	// RendersChart says that the new side is a chart, and not a stored revision.
	RendersChart bool
	// AppliesCRDs says that crds/ is written first.
	AppliesCRDs bool
	// ReplacesCRDs says that those of them which exist are written too.
	ReplacesCRDs bool
	// UninstallsFirst names the change for which Flux uninstalls the release and installs it anew, if there is one.
	UninstallsFirst string
	// ChecksOwnership says that an object which is new to the release may exist only if it is marked as its own.
	ChecksOwnership bool
	// CreatesOutright says that, with nothing to adopt, each object is created without a look at the cluster.
	CreatesOutright bool
	// Removes says that the release goes as a whole. Its hooks and keep policies are then the stored manifest's.
	Removes bool
	// IgnoresFailedDeletes says that an object which cannot be deleted just stays.
	IgnoresFailedDeletes bool
	// Record is nil if no revision is added.
	Record *Record
}

// Record is the revision that an operation adds.
type Record struct {
	Status string
	Labels map[string]string
	// Pruned is the number of old records that are deleted first.
	Pruned int
}

// Obstacle is a state of the release in which Helm does not start.
type Obstacle int

// The obstacles.
const (
	NoObstacle Obstacle = iota
	InProgress
	Uninstalled
	NotDeployed
	// ListedOutOfOrder is Helm taking another revision for the last, as it sorts 10 before 9.
	ListedOutOfOrder
	ReplaceServerSide
	ForceConflictsClientSide
)

// Comparison sets two sides beside each other, and runs nothing.
func Comparison(release merge.Release) Operation {
	return Operation{Deployment: Deployment{Release: release}, Name: plan.Compare}
}

// Runs reports whether anything is written at all.
func (o Operation) Runs() bool { return o.Command != "" }

// Verb is the command that the user types.
func (o Operation) Verb() string {
	if o.RendersChart && o.sync() == nil {
		return "upgrade"
	}
	return o.Command
}

// RunsHook reports whether the object is a hook of one of this operation's events.
func (o Operation) RunsHook(object *manifest.Object) bool { return len(o.eventsOf(object)) > 0 }

// eventsOf returns the events of this operation at which the object runs as a hook.
func (o Operation) eventsOf(object *manifest.Object) []string {
	if object.Hook == nil || o.Flags.NoHooks {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(o.Events), func(event string) bool { return !slices.Contains(object.Hook.Events, event) })
}

// method says how Helm writes. wasServerSide is what --server-side=auto stands for.
func (d Deployment) method(wasServerSide bool) (merge.Method, error) {
	flags := d.Flags
	method := merge.Method{Replace: flags.ForceReplace}
	if d.Helm.Major() < 4 {
		return method, nil
	}
	switch {
	case flags.ForceConflicts && flags.ForceReplace:
		return method, errors.New("--force-conflicts and --force-replace cannot be used together, in Helm either")
	case flags.ForceConflicts && flags.ServerSide == "false":
		return method, errors.New("--force-conflicts and --server-side=false cannot be used together, in Helm either")
	case flags.ForceReplace && flags.ServerSide == "true":
		return method, errors.New("--force-replace and --server-side=true cannot be used together, in Helm either")
	}
	method.StrictReplace, method.ServerSide = true, wasServerSide
	if flags.ServerSide == "true" || flags.ServerSide == "false" {
		method.ServerSide = flags.ServerSide == "true"
	}
	method.ForceConflicts = flags.ForceConflicts
	if method.ServerSide && flags.ForceConflictsIfServerSide {
		method.ForceConflicts = true
	}
	return method, nil
}

// methodObstacle tells of a flag that does not go with the method which the release has had so far.
func methodObstacle(method merge.Method) Obstacle {
	switch {
	case method.ServerSide && method.Replace:
		return ReplaceServerSide
	case !method.ServerSide && method.ForceConflicts:
		return ForceConflictsClientSide
	}
	return NoObstacle
}

// pruned counts the records that Helm deletes to make room for one more. It spares the deployed one.
func (d Deployment) pruned() int {
	if d.Flags.HistoryMax <= 0 {
		return 0
	}
	kept := d.Flags.HistoryMax - 1
	if d.History.Deployed != nil {
		kept = max(kept, 1)
	}
	return max(0, d.History.Revisions-kept)
}
