// Package argocd says how Argo CD syncs the objects of an Application.
package argocd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/apply"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// The annotations by which an object overrules its Application.
const (
	SyncOptionsAnnotation = "argocd.argoproj.io/sync-options"
	HookAnnotation        = "argocd.argoproj.io/hook"
)

// Finalizer has an Application take its objects with it when it is deleted.
const Finalizer = "resources-finalizer.argocd.argoproj.io"

// ManagedNamespaceSource stands for the file of the Namespace that Argo CD writes itself.
const ManagedNamespaceSource = "syncPolicy.managedNamespaceMetadata"

// Application is what one says about how it is synced.
type Application struct {
	Annotations map[string]string
	Finalizers  []string
	// Automated is nil if it is synced by hand.
	Automated   *Automated
	SyncOptions []string
	Tracking    Tracking
}

// Automated is spec.syncPolicy.automated.
type Automated struct {
	Enabled    *bool `json:"enabled"`
	Prune      bool  `json:"prune"`
	AllowEmpty bool  `json:"allowEmpty"`
}

// Rules returns how Argo CD syncs it.
func (a Application) Rules() apply.Rules {
	return apply.Rules{
		Deployer: "Argo CD", Entry: "Application", FieldManager: "argocd-controller",
		Settings:        deploy.Settings{Replace: "the option Replace=true", ServerSide: "the sync option ServerSideApply=true"},
		Suspended:       a.Annotations["argocd.argoproj.io/skip-reconcile"] == "true",
		CreateNamespace: slices.Contains(a.SyncOptions, "CreateNamespace=true"),
		Cascades: slices.ContainsFunc(a.Finalizers, func(name string) bool {
			return slices.Contains([]string{Finalizer, Finalizer + "/foreground", Finalizer + "/background"}, name)
		}),
		KeptIfEmpty: a.prunes() && !a.Automated.AllowEmpty, Options: a.options, Tracks: a.Tracking.tracks,
	}
}

func (a Application) prunes() bool {
	if a.Automated == nil {
		return false
	}
	isEnabled := a.Automated.Enabled == nil || *a.Automated.Enabled
	return isEnabled && a.Automated.Prune
}

func (a Application) options(object *manifest.Object) apply.Options {
	own := Listed(object, SyncOptionsAnnotation)
	either := slices.Concat(own, a.SyncOptions)
	o := apply.Options{
		Marks: a.Tracking.marks(object), Replace: slices.Contains(either, "Replace=true"),
		Skipped: IsSkipped(object), Implied: isManagedNamespace(object), Keep: keepWith(own),
	}
	o.ServerSide = !o.Replace && slices.Contains(either, "ServerSideApply=true") && !slices.Contains(own, "ServerSideApply=false")
	// kubectl has no --force for a server-side apply, and Argo CD only updates the kinds that hold other objects.
	holdsOthers := crd.Is(object) || object.Kind == "Namespace"
	if isOnlyUpdated := o.Replace && holdsOthers; slices.Contains(own, "Force=true") && !o.ServerSide && !isOnlyUpdated {
		o.OnImmutable = deploy.Recreate
	}
	o.Kept, o.KeptOnRemoval = a.kept(object, either), keptOnRemoval(object, either)
	return o
}

func (a Application) kept(object *manifest.Object, options []string) deploy.Kept {
	switch untracked := untracked(object); {
	case untracked.Stays():
		return untracked
	case optionValue(options, "Prune") == "false":
		return deploy.Kept{Because: deploy.ObjectHas, Setting: "the sync option Prune=false"}
	case !a.prunes():
		return deploy.Kept{Because: deploy.EntryDoesNotPrune}
	}
	return deploy.Kept{}
}

func keptOnRemoval(object *manifest.Object, options []string) deploy.Kept {
	switch untracked := untracked(object); {
	case untracked.Stays():
		return untracked
	case optionValue(options, "Delete") == "false":
		return deploy.Kept{Because: deploy.ObjectHas, Setting: "the sync option Delete=false"}
	case slices.Contains(Listed(object, "helm.sh/resource-policy"), "keep"):
		return deploy.Kept{Because: deploy.ObjectHas, Setting: "helm.sh/resource-policy: keep"}
	}
	return deploy.Kept{}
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
func keepWith(own []string) deploy.KeepWith {
	others := slices.DeleteFunc(slices.Clone(own), func(option string) bool {
		return strings.HasPrefix(option, "Prune=") || strings.HasPrefix(option, "Delete=")
	})
	return deploy.KeepWith{Key: SyncOptionsAnnotation, Value: strings.Join(append(others, "Prune=false", "Delete=false"), ",")}
}

// optionValue returns that of the first option with the key.
func optionValue(options []string, key string) (value string) {
	for _, option := range options {
		if rest, found := strings.CutPrefix(option, key+"="); found {
			value = cmp.Or(value, rest)
		}
	}
	return value
}

// Listed returns the items of an annotation that has commas between them.
func Listed(object *manifest.Object, annotation string) (items []string) {
	text, _ := object.Annotation(annotation)
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// NeverPruned reports whether the object's own options keep it when it leaves its Application.
func NeverPruned(object *manifest.Object) bool {
	return optionValue(Listed(object, SyncOptionsAnnotation), "Prune") == "false"
}

// IsSkipped reports whether the object is a hook of the kind Skip, and of no other.
func IsSkipped(object *manifest.Object) bool {
	hooks := Listed(object, HookAnnotation)
	runs := slices.ContainsFunc(hooks, func(hook string) bool {
		return slices.Contains([]string{"PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete"}, hook)
	})
	return slices.Contains(hooks, "Skip") && !runs
}

func isManagedNamespace(object *manifest.Object) bool { return object.Source == ManagedNamespaceSource }
