package argocd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/manifest"
)

const (
	syncOptionsAnnotation = "argocd.argoproj.io/sync-options"
	finalizer             = "resources-finalizer.argocd.argoproj.io"
)

type syncPolicy struct {
	Automated *struct {
		Enabled    *bool `json:"enabled"`
		Prune      bool  `json:"prune"`
		AllowEmpty bool  `json:"allowEmpty"`
	} `json:"automated"`
	ManagedNamespaceMetadata *struct {
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"managedNamespaceMetadata"`
	SyncOptions []string `json:"syncOptions"`
}

func (a *application) rules(t tracking) deploy.Rules {
	policy := a.Spec.SyncPolicy
	return deploy.Rules{
		Name: "Argo CD", FieldManager: "argocd-controller",
		Suspended:       a.Metadata.Annotations["argocd.argoproj.io/skip-reconcile"] == "true",
		CreateNamespace: slices.Contains(policy.SyncOptions, "CreateNamespace=true"),
		Cascades: slices.ContainsFunc(a.Metadata.Finalizers, func(name string) bool {
			return slices.Contains([]string{finalizer, finalizer + "/foreground", finalizer + "/background"}, name)
		}),
		Sync: &deploy.Sync{Options: policy.options, Marked: t.marks, Tracks: t.tracks, KeptIfEmpty: policy.keptIfEmpty()},
	}
}

func (p syncPolicy) prunes() bool {
	if p.Automated == nil {
		return false
	}
	isEnabled := p.Automated.Enabled == nil || *p.Automated.Enabled
	return isEnabled && p.Automated.Prune
}

func (p syncPolicy) keptIfEmpty() string {
	if p.prunes() && !p.Automated.AllowEmpty {
		return "the Application would have no objects left, and so does not sync by itself without allowEmpty"
	}
	return ""
}

func (p syncPolicy) options(object *manifest.Object) deploy.Options {
	own := listed(object, syncOptionsAnnotation)
	either := slices.Concat(own, p.SyncOptions)
	o := deploy.Options{
		Replace:  slices.Contains(either, "Replace=true"),
		Skipped:  isSkipped(object),
		Implied:  isManagedNamespace(object),
		KeepWith: keepWith(own), ServerSideWith: "the sync option ServerSideApply=true",
	}
	o.ServerSide = !o.Replace && slices.Contains(either, "ServerSideApply=true") && !slices.Contains(own, "ServerSideApply=false")
	// kubectl has no --force for a server-side apply, and Argo CD only updates the kinds that hold other objects.
	holdsOthers := isCRD(object) || object.Kind == "Namespace"
	isOnlyUpdated := o.Replace && holdsOthers
	o.Recreate = slices.Contains(own, "Force=true") && !o.ServerSide && !isOnlyUpdated
	switch {
	case isCRD(object):
		o.Kept = "Argo CD does not track CRDs"
	case o.Implied:
		o.Kept = "Argo CD does not track the namespace that it creates"
	case optionValue(either, "Prune") == "false":
		o.Kept = "it has the sync option Prune=false"
	case !p.prunes():
		o.Kept = "the Application does not prune by itself"
	}
	switch {
	case isCRD(object), o.Implied:
		o.KeptOnDelete = o.Kept
	case optionValue(either, "Delete") == "false":
		o.KeptOnDelete = "it has the sync option Delete=false"
	case slices.Contains(listed(object, "helm.sh/resource-policy"), "keep"):
		o.KeptOnDelete = "it has helm.sh/resource-policy: keep"
	}
	return o
}

// keepWith keeps an object both when it leaves and when its Application does, and leaves it its other options.
func keepWith(own []string) string {
	others := slices.DeleteFunc(slices.Clone(own), func(option string) bool {
		return strings.HasPrefix(option, "Prune=") || strings.HasPrefix(option, "Delete=")
	})
	return syncOptionsAnnotation + "=" + strings.Join(append(others, "Prune=false", "Delete=false"), ",")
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

// listed returns the items of an annotation that has commas between them.
func listed(object *manifest.Object, annotation string) (items []string) {
	text, _ := object.Annotation(annotation)
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func isCRD(object *manifest.Object) bool {
	return object.Kind == "CustomResourceDefinition" && object.Group() == "apiextensions.k8s.io"
}
