package deploy

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Operation describes a script as a whole.
type Operation struct {
	Traits
	Release merge.Release
	// Name is what a plan calls the operation. Command is the deployer's word for it, such as "install", and Verb the one
	// that the user types, such as "upgrade". Command is empty where nothing is run.
	Name          plan.Operation
	Command, Verb string
	// Events are those at which hooks run: before the manifest is written, and after it. It is empty if none run.
	Events []string
	Wait   Wait
	CRDs   CRDPolicy
	Old    OldSide
	// Records is the resource that holds the release's records, if the cluster has any.
	Records string
	// RollbackTo is the revision that a rollback brings back.
	RollbackTo int

	// RendersChart says that the new side is rendered, and not a stored revision.
	RendersChart bool
	// Removes says that the release goes as a whole.
	Removes bool
	// ChangesRecord says that the operation is a change even if no object changes.
	ChangesRecord bool
	// Offline says that there is no cluster, and that the old side stands for all that is deployed.
	Offline bool
	// MayCreateNamespace says that the release's namespace may be created by something that is not in the script.
	MayCreateNamespace bool
	// HasPlaceholders says that made-up text stands in the objects for values that could not be had.
	HasPlaceholders bool
}

// Traits are what holds for every operation of one deployer.
type Traits struct {
	// Deployer is its name. Writer is that of the program which writes the objects: Helm, where Flux runs Helm.
	Deployer, Writer string
	// Entry is the kind of object that tells it what to deploy, if there is one.
	Entry string
	// KeepsNoRecord says that only the live objects tell what it has deployed.
	KeepsNoRecord bool
	// Retries says that it tries again until what it lacks is there.
	Retries bool
	// KnownToHelmDiff says that helm-diff could be asked for this plan, so that what fails there fails here too.
	KnownToHelmDiff bool
	Settings        Settings
}

// Settings names the deployer's flags and fields, for a fix to point to. A name is empty where it has no such setting.
type Settings struct {
	// Replace has it replace objects and not patch them, and ServerSide apply them on the server.
	Replace, ServerSide string
	// CRDs chooses what becomes of a chart's crds/.
	CRDs string
	// CreateNamespace has it create the release's namespace, and DefaultNamespace gives one to objects that name none.
	CreateNamespace, DefaultNamespace string
	// RecordLabels is set where the user has given the release's record labels.
	RecordLabels string
}

// CRDPolicy says what becomes of a chart's crds/.
type CRDPolicy int

// The policies.
const (
	// IgnoreCRDs is what `helm upgrade` does, and SkipCRDs the same by the user's own choice.
	IgnoreCRDs CRDPolicy = iota
	SkipCRDs
	// CreateCRDs writes those that are missing, and ReplaceCRDs all.
	CreateCRDs
	ReplaceCRDs
)

// Applies reports whether any file of crds/ may be written.
func (p CRDPolicy) Applies() bool { return p == CreateCRDs || p == ReplaceCRDs }

// OldSide says how far the old side tells what is in the cluster.
type OldSide int

// The answers.
const (
	// OldDeployed has been written whole.
	OldDeployed OldSide = iota
	// OldInDoubt may have been written in part, or holds no more than the names of the objects.
	OldInDoubt
	// OldNotDeployed is a release whose install failed, or that was uninstalled.
	OldNotDeployed
)

// Runs reports whether anything is written at all.
func (o Operation) Runs() bool { return o.Command != "" }

// RunsHook reports whether the object is a hook of one of the operation's events.
func (o Operation) RunsHook(object *manifest.Object) bool { return len(o.eventsOf(object)) > 0 }

func (o Operation) eventsOf(object *manifest.Object) []string {
	if object == nil || object.Hook == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(o.Events), func(event string) bool { return !slices.Contains(object.Hook.Events, event) })
}

// InstalledDefinitions returns the CRDs of a chart's crds/ that the operation creates or changes. api is nil where no
// cluster is asked.
func (o Operation) InstalledDefinitions(folder []*manifest.Object, api *cluster.API) crd.Set {
	// `helm template` does not count crds/ among the capabilities, and a plan that knows no cluster follows it.
	knowsNoCluster := api == nil && !o.Offline
	if !o.CRDs.Applies() || knowsNoCluster {
		return nil
	}
	return slices.DeleteFunc(side.Side{CRDs: folder}.Definitions(), func(definition crd.Definition) bool {
		return o.CRDs == CreateCRDs && api != nil && api.Serves(definition.Object.Name)
	})
}

// Brings returns the CRDs that the operation gives to other releases. Later ones need them to render, so they are known
// before there is a script.
func (o Operation) Brings(from, to side.Side, api *cluster.API) crd.Set {
	var objects []*manifest.Object
	for _, definition := range o.InstalledDefinitions(to.CRDs, api) {
		objects = append(objects, definition.Object)
	}
	for _, object := range to.Objects {
		written := object.Hook == nil || o.RunsHook(object)
		if written && crd.Is(object) && !deployedAsItIs(object, from, api) {
			objects = append(objects, object)
		}
	}
	return crd.Among(objects, crd.OtherRelease, o.Release.String())
}

func deployedAsItIs(definition *manifest.Object, from side.Side, api *cluster.API) bool {
	sameText := func(stored *manifest.Object) bool { return stored.Text == definition.Text }
	return api != nil && api.Serves(definition.Name) && slices.ContainsFunc(from.Objects, sameText)
}
