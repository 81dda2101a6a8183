// Package argocd says whether Argo CD syncs an Application, and how.
package argocd

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// The annotations by which an object overrules its Application.
const (
	SyncOptionsAnnotation    = "argocd.argoproj.io/sync-options"
	HookAnnotation           = "argocd.argoproj.io/hook"
	compareOptionsAnnotation = "argocd.argoproj.io/compare-options"
)

const (
	skipReconcileAnnotation = "argocd.argoproj.io/skip-reconcile"
	fieldManager            = "argocd-controller"
)

// Finalizer has an Application take its objects with it when it is deleted.
const Finalizer = "resources-finalizer.argocd.argoproj.io"

// ManagedNamespaceSource stands for the file of the Namespace that Argo CD writes itself.
const ManagedNamespaceSource = "syncPolicy.managedNamespaceMetadata"

// Application is all that decides how one is synced. It is a deploy.Deployer.
type Application struct {
	Name        string
	Annotations map[string]string
	Finalizers  []string
	// Automated is nil if it is synced by hand.
	Automated   *Automated
	SyncOptions []string
	Ignore      []IgnoreDifferences
	// Repositories are the URLs of its sources.
	Repositories []string
	Destination  Destination

	Tracking Tracking
	// Project is nil if only its name is known.
	Project     *Project
	ProjectName string
	Filter      Filter

	// HasPlaceholders says that made-up text stands in its objects for values that could not be had.
	HasPlaceholders bool
	// NotesOn, if it is set, returns what its source has to say of an object.
	NotesOn func(*manifest.Object) []deploy.Note
}

// Automated is spec.syncPolicy.automated.
type Automated struct {
	Enabled    *bool `json:"enabled"`
	Prune      bool  `json:"prune"`
	AllowEmpty bool  `json:"allowEmpty"`
}

// Cascades reports whether its objects are deleted with it.
func (a Application) Cascades() bool {
	return slices.ContainsFunc(a.Finalizers, func(name string) bool {
		return slices.Contains([]string{Finalizer, Finalizer + "/foreground", Finalizer + "/background"}, name)
	})
}

// Suspended reports whether Argo CD passes over it.
func (a Application) Suspended() bool { return a.Annotations[skipReconcileAnnotation] == "true" }

// Contends reports whether two Applications overwrite each other's work on an object. Each puts its name on what it tracks.
func (Application) Contends(own, other *manifest.Object) bool {
	switch {
	case IsSkipped(own), IsSkipped(other), isManagedNamespace(own), isManagedNamespace(other):
		return false
	case crd.Is(own):
		return !reflect.DeepEqual(own.Fields()["spec"], other.Fields()["spec"])
	}
	return true
}

// FailsOnShared reports whether a sync fails if another Application has one of its objects.
func (a Application) FailsOnShared() bool { return a.has("FailOnSharedResource=true") }

// SendsNulls reports whether a null in an object reaches the cluster. A client-side apply takes it for a deletion.
func (a Application) SendsNulls(object *manifest.Object) bool {
	return a.replaces(object, nil) || a.appliesOnServer(object)
}

func (a Application) has(option string) bool { return slices.Contains(a.SyncOptions, option) }

func (a Application) isAutomated() bool {
	return a.Automated != nil && (a.Automated.Enabled == nil || *a.Automated.Enabled)
}

func (a Application) prunes() bool { return a.isAutomated() && a.Automated.Prune }

func (a Application) prunesLast(object *manifest.Object) bool {
	return a.has("PruneLast=true") || hasOption(object, "PruneLast=true")
}

// replaces reads the live object too, so that the option outlasts its removal from the manifest by one sync.
func (a Application) replaces(desired, live *manifest.Object) bool {
	return a.has("Replace=true") || hasOption(desired, "Replace=true") || hasOption(live, "Replace=true")
}

func (a Application) appliesOnServer(object *manifest.Object) bool {
	return (a.has("ServerSideApply=true") || hasOption(object, "ServerSideApply=true")) && !hasOption(object, "ServerSideApply=false")
}

// option returns the value that an object gives a sync option, or else the Application.
func (a Application) option(object *manifest.Object, key string) string {
	for _, option := range slices.Concat(listed(object, SyncOptionsAnnotation), a.SyncOptions) {
		if value, found := strings.CutPrefix(option, key+"="); found {
			return value
		}
	}
	return ""
}

// Kept says why an object stays when it leaves the Application, whose objects are then those that are left.
func (a Application) Kept(object *manifest.Object, left []*manifest.Object) deploy.Kept {
	switch beyond := a.beyondReach(object); {
	case beyond.Stays():
		return beyond
	case a.option(object, "Prune") == "false":
		return deploy.Kept{Because: deploy.ObjectHas, Setting: "the sync option Prune=false"}
	case !a.prunes():
		return deploy.Kept{Because: deploy.EntryDoesNotPrune}
	case a.refusesToEmpty(left):
		return deploy.Kept{Because: deploy.EntryWouldBeEmpty}
	}
	return deploy.Kept{}
}

func (a Application) refusesToEmpty(left []*manifest.Object) bool {
	isResource := func(object *manifest.Object) bool {
		return object.Hook == nil && !isManagedNamespace(object) && !a.excludes(object)
	}
	return a.prunes() && !a.Automated.AllowEmpty && !slices.ContainsFunc(left, isResource)
}

// KeptOnRemoval says why an object stays when the Application is deleted.
func (a Application) KeptOnRemoval(object *manifest.Object) deploy.Kept {
	switch beyond := a.beyondReach(object); {
	case !a.Cascades():
		return deploy.Kept{Because: deploy.EntryDoesNotCascade}
	case beyond.Stays():
		return beyond
	case a.option(object, "Delete") == "false":
		return deploy.Kept{Because: deploy.ObjectHas, Setting: "the sync option Delete=false"}
	case slices.Contains(listed(object, "helm.sh/resource-policy"), "keep"):
		return deploy.Kept{Because: deploy.ObjectHas, Setting: "helm.sh/resource-policy: keep"}
	}
	return deploy.Kept{}
}

// beyondReach is set for a live object that Argo CD does not count among those of the Application.
func (a Application) beyondReach(object *manifest.Object) deploy.Kept {
	if _, name := a.Project.refuses(object, a.Destination); name != "" {
		return cmp.Or(untracked(object), deploy.Kept{Because: deploy.EntryHas, Setting: "a project that does not permit it"})
	}
	return untracked(object)
}

// untracked is set for what Argo CD writes without making it its own.
func untracked(object *manifest.Object) deploy.Kept {
	switch {
	case crd.Is(object):
		return deploy.Kept{Because: deploy.UntrackedCRD}
	case isManagedNamespace(object):
		return deploy.Kept{Because: deploy.UntrackedNamespace}
	}
	return deploy.Kept{}
}

// keepWith keeps an object both when it leaves and when its Application does, and leaves it its other options.
func keepWith(object *manifest.Object) deploy.KeepWith {
	others := slices.DeleteFunc(listed(object, SyncOptionsAnnotation), func(option string) bool {
		return strings.HasPrefix(option, "Prune=") || strings.HasPrefix(option, "Delete=")
	})
	return deploy.KeepWith{Key: SyncOptionsAnnotation, Value: strings.Join(append(others, "Prune=false", "Delete=false"), ",")}
}

// hasOption is false for nil.
func hasOption(object *manifest.Object, option string) bool {
	return object != nil && slices.Contains(listed(object, SyncOptionsAnnotation), option)
}

func listed(object *manifest.Object, annotation string) []string {
	text, _ := object.Annotation(annotation)
	return betweenCommas(text)
}

func betweenCommas(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// IsSkipped reports whether the object is a hook of the kind Skip, and of no other.
func IsSkipped(object *manifest.Object) bool {
	hooks := listed(object, HookAnnotation)
	runs := slices.ContainsFunc(hooks, func(hook string) bool {
		return slices.Contains([]string{"PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete"}, hook)
	})
	return slices.Contains(hooks, "Skip") && !runs
}

func isManagedNamespace(object *manifest.Object) bool { return object.Source == ManagedNamespaceSource }

func isNamespace(object *manifest.Object) bool {
	return object.Kind == "Namespace" && object.Group() == ""
}

// idOf leaves out whether the object is a hook, which makes no other object of it here.
func idOf(object *manifest.Object) manifest.ID {
	id := object.ID()
	id.Hook = false
	return id
}
