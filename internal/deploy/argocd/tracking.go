package argocd

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// The annotations that name the Application and the installation of Argo CD.
const (
	TrackingAnnotation     = "argocd.argoproj.io/tracking-id"
	installationAnnotation = "argocd.argoproj.io/installation-id"
)

// Tracking is how Argo CD marks the objects of one Application as its own.
type Tracking struct {
	// Instance is the Application's name, after its namespace if that is not Argo CD's.
	Instance, Destination string
	// Method is "annotation", "label" or "annotation+label", and empty if no argocd-cm tells.
	Method, Label, Installation string
}

func (t Tracking) marks(object *manifest.Object) (marks deploy.Marks) {
	if untracked(object).Stays() {
		return marks
	}
	if t.Method == "label" {
		return deploy.Marks{Labels: map[string]string{t.Label: t.Instance}}
	}
	marks.Annotations = map[string]string{
		TrackingAnnotation: fmt.Sprintf("%s:%s/%s:%s/%s", t.Instance, object.Group(), object.Kind, cmp.Or(object.Namespace, t.Destination), object.Name),
	}
	if t.Installation != "" {
		marks.Annotations[installationAnnotation] = t.Installation
	}
	if t.Method == "annotation+label" {
		const longestLabel = 63
		marks.Labels = map[string]string{t.Label: strings.TrimRight(t.Instance[:min(len(t.Instance), longestLabel)], "-_.")}
	}
	return marks
}

// Tracks reports whether a live object, of which it sees the head alone, is the Application's.
func (t Tracking) Tracks(object *manifest.Object) bool {
	id, isAnnotated := object.Annotation(TrackingAnnotation)
	isLabelled := fieldpath.Get[string](object.Metadata(), "labels", t.Label) == t.Instance && object.Metadata()["ownerReferences"] == nil
	if t.Method == "label" {
		return isLabelled
	}
	if t.Method == "" && !isAnnotated {
		// Most charts set this label themselves, and controllers copy it.
		_, isApplied := object.Annotation("kubectl.kubernetes.io/last-applied-configuration")
		return isLabelled && isApplied && !crd.Is(object)
	}
	// An id that was copied from another object does not count.
	place, isOurs := strings.CutPrefix(id, fmt.Sprintf("%s:%s/%s:", t.Instance, object.Group(), object.Kind))
	namespace, name, _ := strings.Cut(place, "/")
	installation, _ := object.Annotation(installationAnnotation)
	isOfOtherArgo := t.Installation != "" && installation != t.Installation
	return isOurs && name == object.Name && namespace == cmp.Or(object.Namespace, namespace) && !isOfOtherArgo
}

// isBeingMigrated picks the marks of an object that has the label of Argo CD 2, or Helm's of the same name. The move to the annotation
// starts no sync.
func (t Tracking) isBeingMigrated(live, desired map[string]any) picker {
	label := func(object map[string]any) string {
		return fieldpath.Get[string](object, "metadata", "labels", t.Label)
	}
	var pickers []picker
	if t.Method == "label" || label(live) == "" {
		return either()
	}
	escape := strings.NewReplacer("~", "~0", "/", "~1")
	if fieldpath.Get[string](live, "metadata", "annotations", TrackingAnnotation) == "" {
		pickers = append(pickers, pointedAt("/metadata/annotations/"+escape.Replace(TrackingAnnotation)))
	}
	if label(desired) == "" {
		pickers = append(pickers, pointedAt("/metadata/labels/"+escape.Replace(t.Label)))
	}
	return either(pickers...)
}
