package merge

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// typed returns the object as its Go type if it is of a built-in kind and fits it. That is Helm's test
// for whether a strategic merge patch can be used.
func typed(fields map[string]any) runtime.Object {
	object := cluster.GoType((&unstructured.Unstructured{Object: fields}).GroupVersionKind())
	if object == nil || kjson.Unmarshal(encode(fields), object) != nil {
		return nil
	}
	return object
}

// Custom reports whether Helm's client-side patch treats the object as a custom resource.
func Custom(fields map[string]any) bool { return typed(fields) == nil }

// Canonical returns a copy that is spelt as the server spells it: 500m for 0.5, and no nulls or empty fields.
func Canonical(fields map[string]any) map[string]any {
	if object := typed(fields); object != nil {
		converted := cluster.Untyped(object)
		// Built-in kinds are stored as protobuf, which has no empty list. In a CRD, one may be a schema's default.
		prune(converted, converted["kind"] != "CustomResourceDefinition")
		return converted
	}
	copied := runtime.DeepCopyJSON(fields)
	prune(copied, false)
	return copied
}

// prune deletes nulls, and empty lists if asked to.
func prune(fields map[string]any, emptyLists bool) {
	maps.DeleteFunc(fields, func(_ string, value any) bool {
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		for _, item := range items {
			prune(fieldpath.Get[map[string]any](item), emptyLists)
		}
		unwantedList := emptyLists && len(items) == 0
		return value == nil || unwantedList
	})
}
