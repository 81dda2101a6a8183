package flux

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	sdk "github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Kustomization is how the objects of one are applied, or those of a ResourceSet. It is a deploy.Deployer.
type Kustomization struct {
	Namespace, Name string
	IsResourceSet   bool

	Prune, Force, Suspended bool
	DeletionPolicy          string
	// HasTargetNamespace says that an object need name no namespace.
	HasTargetNamespace bool
	// Leaves, if it is set, returns JSON pointers to the fields that Flux does not set back.
	Leaves func(live *manifest.Object) []string
	// Refuses, if it is set, holds an object of Flux's own kinds against their API, where no server does.
	Refuses func(fields map[string]any) (problems []string)

	Circumstances
	// HasPlaceholders says that made-up text stands in its objects for values that could not be had.
	HasPlaceholders bool
	// Orphaned says that it has left the repository, and is not deleted.
	Orphaned bool
	// Inventory names the objects that it has in the cluster, and those that it is to have. If it is nil, labels tell.
	Inventory []*manifest.Object
	// Interim is set if its old spec may meet the new files, and SuspendedLate if that spec was not yet suspended.
	Interim       *Interim
	SuspendedLate bool
	// TakerOf, if it is set, returns the other Kustomization that has an object from now on, or nil.
	TakerOf func(*manifest.Object) *Taker
	// Inherits, if it is set, returns the fields of an object that another Kustomization of the old side leaves to it, or nil.
	Inherits func(*manifest.Object) map[string]any
	// HoldsUp names the releases that wait for what it is to apply.
	HoldsUp []string
}

// Interim is a Kustomization's old spec on the commit's files.
type Interim struct {
	Prune, Force bool
	// Has reports whether an object is among those that come of it.
	Has func(*manifest.Object) bool
}

// Taker is a Kustomization that takes an object over from another.
type Taker struct {
	plan.Object
	// InTime says that it does so before the other can prune the object.
	InTime bool
}

// Helm renders nothing here.
func (Kustomization) Helm(context.Context, deploy.Caller) (sdk.Version, error) {
	return sdk.BuiltIn(4), nil
}

// IsHeldBack reports whether the cluster may lack what its files say.
func (k Kustomization) IsHeldBack() bool { return k.Suspended }

// Records says that there are none.
func (Kustomization) Records(merge.Release) (store.Name, bool) { return store.Name{}, false }

// Read returns the heads of its live objects. Flux prunes only what is in its inventory and still has its labels.
func (k Kustomization) Read(ctx context.Context, in *deploy.Cluster, release merge.Release) (deploy.State, error) {
	if k.Inventory == nil {
		tracked, err := in.Tracked(ctx, release.Namespace, k.owns)
		return deploy.State{Tracked: tracked}, err
	}
	heads, err := in.Heads(ctx, k.Inventory)
	heads = slices.DeleteFunc(heads, func(head *manifest.Object) bool {
		isUnread := slices.Contains(k.Inventory, head)
		return !isUnread && !k.owns(head) && !k.LeavesAlone(headOf(head))
	})
	return deploy.State{Tracked: side.Side{Objects: heads}}, err
}

// Upgrade is one reconciliation.
func (k Kustomization) Upgrade(job deploy.Job, from deploy.State, to side.Loaded) (deploy.Upgrade, error) {
	a := k.applying(job, from)
	if from.Assumed != nil {
		if !from.Assumed.Installed() {
			a.Name = plan.Install
		}
		return from.Assumed.Upgrade(job, a, to)
	}
	old := from.Tracked
	if old.Objects = to.Sync.Arranged(slices.Clone(old.Objects)); len(old.Objects) == 0 {
		a.Name = plan.Install
	}
	to.Unchecked = slices.Concat(to.Unchecked, old.Unchecked)
	env := job.RenderEnv()
	release := side.Release{Name: job.Release.Name, Pending: job.Pending, BuiltInAPIs: to.BuiltInAPIs(env)}
	return deploy.Upgrade{Procedure: a, Pending: job.Pending, Old: deploy.Known(old), New: deploy.Render{Loaded: to, Release: release, Env: env}}, nil
}

// Remove is what Flux does when it leaves the repository.
func (k Kustomization) Remove(job deploy.Job, from deploy.State) (deploy.Procedure, side.Side, error) {
	a := k.applying(job, from)
	a.Name, a.Command, a.Verb = plan.Uninstall, "deletion", "deletion"
	a.RendersChart, a.Removes, a.ChangesRecord = false, true, true
	if from.Assumed != nil {
		return a, from.Assumed.Side, nil
	}
	return a, from.Tracked, nil
}

func (k Kustomization) applying(job deploy.Job, from deploy.State) applying {
	traits := deploy.Traits{Deployer: name, Writer: name, Entry: k.identity().Kind, KeepsNoRecord: true, Retries: true}
	traits.Settings.DefaultNamespace = "targetNamespace"
	return applying{by: k, api: job.Env.API, Operation: deploy.Operation{
		Traits: traits, Release: job.Release, Name: plan.Upgrade, Command: "sync", Verb: "sync", Old: deploy.OldInDoubt, RendersChart: true,
		Offline: from.Assumed != nil, HasPlaceholders: k.HasPlaceholders,
	}}
}

func (k Kustomization) identity() plan.Object {
	if k.IsResourceSet {
		return plan.Object{Kind: "ResourceSet", Namespace: k.Namespace, Name: k.Name}
	}
	return plan.Object{Kind: "Kustomization", Namespace: k.Namespace, Name: k.Name}
}

// The starts of the labels and annotations that give orders, and of the labels that name a ResourceSet.
const (
	MarkPrefix         = "kustomize.toolkit.fluxcd.io/"
	OperatorMarkPrefix = "fluxcd.controlplane.io/"
	ResourceSetPrefix  = "resourceset." + OperatorMarkPrefix
)

// controller returns its field manager, the start of its orders, and that of the labels which name the owner.
func (k Kustomization) controller() (manager, marks, owner string) {
	if k.IsResourceSet {
		return "flux-operator", OperatorMarkPrefix, ResourceSetPrefix
	}
	return "kustomize-controller", MarkPrefix, MarkPrefix
}

func (k Kustomization) labels() map[string]string {
	_, _, prefix := k.controller()
	return map[string]string{prefix + "name": k.Name, prefix + "namespace": k.Namespace}
}

func (k Kustomization) owns(live *manifest.Object) bool {
	for label, value := range k.labels() {
		if fieldpath.Get[string](live.Metadata(), "labels", label) != value {
			return false
		}
	}
	return true
}

func headOf(object *manifest.Object) map[string]any {
	if object == nil {
		return nil
	}
	return map[string]any{"metadata": object.Metadata()}
}

// HasMark reports whether a label or an annotation gives its controller an order.
func (k Kustomization) HasMark(fields map[string]any, name, value string) bool {
	_, prefix, _ := k.controller()
	return hasMark(fields, prefix+name, value)
}

func hasMark(fields map[string]any, key, value string) bool {
	return slices.ContainsFunc([]string{"labels", "annotations"}, func(field string) bool {
		return strings.EqualFold(fieldpath.Get[string](fields, "metadata", field, key), value)
	})
}

// LeavesAlone reports whether an object is marked so that it is not applied. On a live one, the mark also stops its pruning.
func (k Kustomization) LeavesAlone(fields map[string]any) bool {
	return k.HasMark(fields, "reconcile", "disabled") || k.HasMark(fields, "ssa", "Ignore")
}

// KeptByMark returns the order that keeps an object from being pruned, if it has one. Unless the object is live, one that
// stops its apply does not count: Flux never writes that to the cluster.
func (k Kustomization) KeptByMark(fields map[string]any, isLive bool) deploy.Kept {
	_, prefix, _ := k.controller()
	for _, mark := range [][2]string{{"prune", "disabled"}, {"reconcile", "disabled"}, {"ssa", "Ignore"}} {
		if k.HasMark(fields, mark[0], mark[1]) && (isLive || mark[0] == "prune") {
			return deploy.Kept{Because: deploy.ObjectHas, Setting: prefix + mark[0] + ": " + mark[1]}
		}
	}
	return deploy.Kept{}
}

// keptOnPruning says why an object that leaves it stays, if it does.
func (k Kustomization) keptOnPruning() deploy.Kept {
	if k.Prune {
		return deploy.Kept{}
	}
	return deploy.Kept{Because: deploy.EntryHas, Setting: "prune: false"}
}

// KeptOnRemoval says why its objects stay when it is deleted itself, if they do.
func (k Kustomization) KeptOnRemoval() deploy.Kept {
	switch policy := cmp.Or(k.DeletionPolicy, "MirrorPrune"); {
	case k.Orphaned:
		return deploy.Kept{Because: deploy.EntryDoesNotCascade}
	case k.Suspended:
		return deploy.Kept{Because: deploy.EntryIsSuspended}
	case policy == "Orphan":
		return deploy.Kept{Because: deploy.EntryHas, Setting: "deletionPolicy: Orphan"}
	case policy == "MirrorPrune":
		return k.keptOnPruning()
	}
	return deploy.Kept{}
}
