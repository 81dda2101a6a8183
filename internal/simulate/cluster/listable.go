package cluster

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Listable returns each kind whose objects can be listed and written, in the version that the cluster prefers.
func (a *API) Listable() []schema.GroupVersionKind {
	var kinds []schema.GroupVersionKind
	for kind := range a.listable {
		kinds = append(kinds, kind.WithVersion(a.byKind[kind].Version))
	}
	slices.SortFunc(kinds, func(a, b schema.GroupVersionKind) int { return strings.Compare(a.String(), b.String()) })
	return kinds
}
