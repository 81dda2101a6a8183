package argocd

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

const (
	trackingAnnotation     = "argocd.argoproj.io/tracking-id"
	installationAnnotation = "argocd.argoproj.io/installation-id"
)

// tracking is how Argo CD marks the objects of one Application as its own.
type tracking struct {
	// Instance is the Application's name, after its namespace if that is not Argo CD's.
	Instance, Destination string
	// Method is "annotation", "label" or "annotation+label", and empty if no argocd-cm tells.
	Method, Label, Installation string
}

func (t tracking) marks(object *manifest.Object) (labels, annotations map[string]string) {
	if isCRD(object) || isManagedNamespace(object) {
		return nil, nil
	}
	if t.Method == "label" {
		return map[string]string{t.Label: t.Instance}, nil
	}
	annotations = map[string]string{
		trackingAnnotation: fmt.Sprintf("%s:%s/%s:%s/%s", t.Instance, object.Group(), object.Kind, cmp.Or(object.Namespace, t.Destination), object.Name),
	}
	if t.Installation != "" {
		annotations[installationAnnotation] = t.Installation
	}
	if t.Method == "annotation+label" {
		const longestLabel = 63
		labels = map[string]string{t.Label: strings.TrimRight(t.Instance[:min(len(t.Instance), longestLabel)], "-_.")}
	}
	return labels, annotations
}

func (t tracking) tracks(object *manifest.Object) bool {
	id, isAnnotated := object.Annotation(trackingAnnotation)
	isLabelled := fieldpath.Get[string](object.Metadata(), "labels", t.Label) == t.Instance && object.Metadata()["ownerReferences"] == nil
	if t.Method == "label" {
		return isLabelled
	}
	if t.Method == "" && !isAnnotated {
		// Most charts set this label themselves, and controllers copy it.
		_, isApplied := object.Annotation("kubectl.kubernetes.io/last-applied-configuration")
		return isLabelled && isApplied && !isCRD(object)
	}
	// An id that was copied from another object does not count.
	place, isOurs := strings.CutPrefix(id, fmt.Sprintf("%s:%s/%s:", t.Instance, object.Group(), object.Kind))
	namespace, name, _ := strings.Cut(place, "/")
	installation, _ := object.Annotation(installationAnnotation)
	isOfOtherArgo := t.Installation != "" && installation != t.Installation
	return isOurs && name == object.Name && namespace == cmp.Or(object.Namespace, namespace) && !isOfOtherArgo
}
