package merge

import (
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// The marks that Helm puts on, and looks for on, the objects of a release.
const (
	ManagedByLabel      = "app.kubernetes.io/managed-by"
	NameAnnotation      = "meta.helm.sh/release-name"
	NamespaceAnnotation = "meta.helm.sh/release-namespace"
	PolicyAnnotation    = "helm.sh/resource-policy"
)

// Release names the owner of objects.
type Release struct{ Namespace, Name string }

// String returns "namespace/name", or nothing for the zero Release.
func (r Release) String() string {
	if r == (Release{}) {
		return ""
	}
	return r.Namespace + "/" + r.Name
}

// ReleaseOf returns the release that a live object's annotations name.
func ReleaseOf(live map[string]any) Release {
	return Release{Namespace: Annotation(live, NamespaceAnnotation), Name: Annotation(live, NameAnnotation)}
}

// Annotation returns the value of one of an object's annotations.
func Annotation(object map[string]any, key string) string {
	return fieldpath.Get[string](object, "metadata", "annotations", key)
}

// Owns is Helm's test of whether it may take a live object into the release.
func (r Release) Owns(live map[string]any) bool {
	return ReleaseOf(live) == r && fieldpath.Get[string](live, "metadata", "labels", ManagedByLabel) == "Helm"
}

// Placed returns the object as Helm reads it from a manifest: with its namespace if it has a place in
// one, and with none if not. It is nil for nil.
func Placed(object *manifest.Object) map[string]any {
	if object == nil {
		return nil
	}
	return editMetadata(object.Fields(), func(metadata map[string]any) {
		metadata["namespace"] = object.Namespace
		if object.Namespace == "" {
			delete(metadata, "namespace")
		}
	})
}

// Marks returns what Helm adds to each object of the release's manifest.
func (r Release) Marks() (labels, annotations map[string]string) {
	return map[string]string{ManagedByLabel: "Helm"}, map[string]string{NameAnnotation: r.Name, NamespaceAnnotation: r.Namespace}
}

// Marked returns the object as Helm sends it. Hooks get no marks.
func (r Release) Marked(object *manifest.Object) map[string]any {
	if object.Hook != nil {
		return Placed(object)
	}
	labels, annotations := r.Marks()
	return Marked(object, labels, annotations)
}

// Marked returns the object in its place, with these labels and annotations too.
func Marked(object *manifest.Object, labels, annotations map[string]string) map[string]any {
	return editMetadata(Placed(object), func(metadata map[string]any) {
		for field, marks := range map[string]map[string]string{"labels": labels, "annotations": annotations} {
			// Helm reads these as maps of strings, which turns a null into "".
			all := map[string]any{}
			for key, value := range fieldpath.Get[map[string]any](metadata, field) {
				all[key] = fieldpath.Get[string](value)
			}
			for key, value := range marks {
				all[key] = value
			}
			if len(all) > 0 {
				metadata[field] = all
			}
		}
	})
}
