// Package admission works out what an API server would say to a write.
package admission

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "sigs.k8s.io/json"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Write is the creation or the update of one object. None of its maps is changed.
type Write struct {
	Kubernetes Version
	// Before is nil for a new object. Live says that it is the cluster's; otherwise it is a manifest, which
	// lacks what the server and the controllers have added.
	Before, After map[string]any
	Live          bool
	// Stored, if it is known, is the manifest from which the live object was made.
	Stored map[string]any
}

// Refusal is a reason why the server says no.
type Refusal struct {
	// Message may quote any part of the object.
	Message string
	// Unless says what would let the write pass, if that cannot be known here.
	Unless Doubt
	// Omission says that the object only lacks something, which even a webhook that is not known of is likely to add.
	// Unmendable says that none helps: the server cannot read the object, or the chart itself changes what is immutable.
	Omission, Unmendable bool
}

// Doubt is something that only the cluster knows, and that would let a write pass. The zero value is none.
type Doubt struct {
	Kind DoubtKind
	// About is the field that the cluster fills in, or what a policy's conditions hang on.
	About string
}

// DoubtKind says what that is.
type DoubtKind int

// The kinds.
const (
	NoDoubt DoubtKind = iota
	// SameValueFilledIn is an immutable field that a chart starts to set.
	SameValueFilledIn
	// DefaultMeetsRule, NamespaceNotSelected and ConditionsNotMet are for a policy; the first is for a quota too.
	DefaultMeetsRule
	NamespaceNotSelected
	ConditionsNotMet
	// PatchJoinsItems is for two items of a list that have one key.
	PatchJoinsItems
)

func kindOf(fields map[string]any) schema.GroupVersionKind {
	return (&unstructured.Unstructured{Object: fields}).GroupVersionKind()
}

// typed converts as far as it can. What does not fit its type, the server refuses before any rule here.
func typed[T any](fields map[string]any) *T {
	object := new(T)
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, object)
	return object
}

// decode reads an object as the server does, defaults and all. It gives nil for a kind that is not built in.
func decode(fields map[string]any) (object runtime.Object, unknownFields []error, err error) {
	kind := kindOf(fields)
	if object = cluster.GoType(kind); object == nil {
		return nil, nil, nil
	}
	if kind.Kind == "CustomResourceDefinition" {
		fields = withoutSchemas(fields)
	}
	data, err := json.Marshal(fields)
	if err == nil {
		unknownFields, err = kjson.UnmarshalStrict(data, object, kjson.DisallowUnknownFields)
	}
	if err != nil {
		return nil, nil, err
	}
	setDefaults(object)
	return object, unknownFields, nil
}

// withoutSchemas empties those of a CRD, which can be megabytes, and which no rule here looks into.
func withoutSchemas(definition map[string]any) map[string]any {
	versions := slices.Clone(fieldpath.Get[[]any](definition, "spec", "versions"))
	for i, version := range versions {
		if fieldpath.Get[any](version, "schema", "openAPIV3Schema") != nil {
			versions[i] = with(fieldpath.Get[map[string]any](version), "schema", map[string]any{"openAPIV3Schema": map[string]any{}})
		}
	}
	if versions == nil {
		return definition
	}
	return with(definition, "spec", with(fieldpath.Get[map[string]any](definition, "spec"), "versions", versions))
}

// with returns a copy of the map that has this value too.
func with(fields map[string]any, key string, value any) map[string]any {
	copied := make(map[string]any, len(fields)+1)
	maps.Copy(copied, fields)
	copied[key] = value
	return copied
}

// Defaulted returns an object of a built-in kind as the server holds it, and any other as it is.
func Defaulted(fields map[string]any) map[string]any {
	if fields == nil || kindOf(fields).Kind == "CustomResourceDefinition" {
		return fields
	}
	object, _, err := decode(fields)
	if object == nil || err != nil {
		return fields
	}
	return cluster.Untyped(object)
}

// UnknownFields returns what the server says of the fields that a built-in kind does not have.
func UnknownFields(kubernetes Version, fields map[string]any) []string {
	if kubernetes > Newest() {
		return nil
	}
	_, unknown, _ := decode(fields) // Invalid tells of an object that does not decode.
	messages := make([]string, len(unknown))
	for i, err := range unknown {
		messages[i] = err.Error()
	}
	return messages
}
