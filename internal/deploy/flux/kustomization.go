package flux

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/apply"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// MarkPrefix starts the labels and annotations of kustomize-controller.
const MarkPrefix = "kustomize.toolkit.fluxcd.io/"

// Kustomization is what one says about how its objects are applied.
type Kustomization struct {
	Namespace, Name       string
	Prune, Force, Suspend bool
	DeletionPolicy        string
	// Kept says that the Kustomization itself is marked so that it is never pruned.
	Kept bool
}

// Rules returns how kustomize-controller syncs it.
func (k Kustomization) Rules() apply.Rules {
	return apply.Rules{
		Deployer: name, Entry: "Kustomization", FieldManager: "kustomize-controller", Settings: deploy.Settings{DefaultNamespace: "targetNamespace"},
		Suspended: k.Suspend, Cascades: !k.Kept && !k.keptOnRemoval().Stays(), NeedsNamespaces: true, Options: k.options, Tracks: k.tracks,
	}
}

func (k Kustomization) labels() map[string]string {
	return map[string]string{MarkPrefix + "name": k.Name, MarkPrefix + "namespace": k.Namespace}
}

func (k Kustomization) kept() deploy.Kept {
	if k.Prune {
		return deploy.Kept{}
	}
	return deploy.Kept{Because: deploy.EntryHas, Setting: "prune: false"}
}

func (k Kustomization) keptOnRemoval() deploy.Kept {
	switch {
	case k.Suspend:
		return deploy.Kept{Because: deploy.EntryIsSuspended}
	case k.DeletionPolicy == "Orphan":
		return deploy.Kept{Because: deploy.EntryHas, Setting: "deletionPolicy: Orphan"}
	case k.DeletionPolicy == "", k.DeletionPolicy == "MirrorPrune":
		return k.kept()
	}
	return deploy.Kept{}
}

func (k Kustomization) options(object *manifest.Object) apply.Options {
	head := map[string]any{"metadata": object.Metadata()}
	options := apply.Options{
		Marks: deploy.Marks{Labels: k.labels(), Normalizes: true}, ServerSide: true, OnlyCreate: HasMark(head, "ssa", "IfNotPresent"),
		Namespaced: strings.HasSuffix(object.Group(), ".fluxcd.io"),
		Kept:       cmp.Or(KeptByMark(head), k.kept()), KeptOnRemoval: cmp.Or(KeptByMark(head), k.keptOnRemoval()),
		Keep: deploy.KeepWith{Key: MarkPrefix + "prune", Value: "disabled"},
	}
	if k.Force || HasMark(head, "force", "enabled") {
		options.OnImmutable = deploy.Recreate
	}
	return options
}

func (k Kustomization) tracks(live *manifest.Object) bool {
	for label, value := range k.labels() {
		if fieldpath.Get[string](live.Metadata(), "labels", label) != value {
			return false
		}
	}
	// A controller may have copied the labels, as to Endpoints. Flux itself knows its objects by its inventory.
	isDerived := live.Kind == "Endpoints" || len(fieldpath.Get[[]any](live.Metadata(), "ownerReferences")) > 0
	isFlux := func(entry any) bool { return fieldpath.Get[string](entry, "manager") == "kustomize-controller" }
	return !isDerived || slices.ContainsFunc(fieldpath.Get[[]any](live.Metadata(), "managedFields"), isFlux)
}

// HasMark reports whether a label or an annotation gives kustomize-controller an order.
func HasMark(fields map[string]any, name, value string) bool {
	return slices.ContainsFunc([]string{"labels", "annotations"}, func(field string) bool {
		return strings.EqualFold(fieldpath.Get[string](fields, "metadata", field, MarkPrefix+name), value)
	})
}

// KeptByMark returns the order that keeps an object from being pruned, if it has one.
func KeptByMark(fields map[string]any) deploy.Kept {
	for _, mark := range [][2]string{{"prune", "disabled"}, {"reconcile", "disabled"}, {"ssa", "Ignore"}} {
		if HasMark(fields, mark[0], mark[1]) {
			return deploy.Kept{Because: deploy.ObjectHas, Setting: MarkPrefix + mark[0] + ": " + mark[1]}
		}
	}
	return deploy.Kept{}
}
