package cluster

import "k8s.io/client-go/kubernetes/scheme"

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
