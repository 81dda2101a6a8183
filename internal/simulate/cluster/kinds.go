package cluster

import (
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
)

// GoType returns an empty object of a built-in kind, or nil for another.
func GoType(kind schema.GroupVersionKind) runtime.Object {
	if kind == apiextensions.SchemeGroupVersion.WithKind("CustomResourceDefinition") {
		return &apiextensions.CustomResourceDefinition{}
	}
	object, _ := scheme.Scheme.New(kind) // The error says only that there is none.
	return object
}

// Untyped returns the fields of a value of one of Kubernetes' own types, for which it cannot fail. It goes through JSON, as
// the first use of apimachinery's converter costs a small chart's plan a tenth of its time.
func Untyped(value any) (fields map[string]any) {
	data, _ := json.Marshal(value)
	_ = json.Unmarshal(data, &fields)
	return fields
}

// Versions returns those in which the cluster serves the kind.
func (a *API) Versions(of schema.GroupKind) []string {
	var versions []string
	for kind := range a.byVersion {
		if kind.GroupKind() == of {
			versions = append(versions, kind.Version)
		}
	}
	return versions
}

// Kinds returns the kinds that the cluster serves.
func (a *API) Kinds() []string {
	var kinds []string
	for kind := range a.byKind {
		kinds = append(kinds, kind.Kind)
	}
	return kinds
}

// BuiltInKinds returns the kinds that any cluster may have.
func BuiltInKinds() []string {
	// The clients of these two are not part of client-go.
	kinds := []string{"CustomResourceDefinition", "APIService"}
	for kind := range scheme.Scheme.AllKnownTypes() {
		kinds = append(kinds, kind.Kind)
	}
	return kinds
}
