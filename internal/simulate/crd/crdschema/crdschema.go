// Package crdschema walks two editions of a CRD's schema side by side. It needs none of Kubernetes' libraries.
package crdschema

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Served returns the schema of each version that a definition serves, by the version's name.
func Served(definition map[string]any) map[string]any {
	schemas := map[string]any{}
	for _, version := range fieldpath.Get[[]any](definition, "spec", "versions") {
		if fieldpath.Get[bool](version, "served") {
			schemas[fieldpath.Get[string](version, "name")] = fieldpath.Get[any](version, "schema", "openAPIV3Schema")
		}
	}
	return schemas
}

// Field is what two schemas say of one field. Before or After is nil if that schema does not have it.
type Field struct {
	// Path is like spec.ports[].name, where [] stands for each item of a list or value of a map. The object's own is empty.
	Path          string
	Before, After map[string]any
}

// Walk visits the object and then its fields, by their names. It goes below a field only if visit returns true.
func Walk(before, after any, visit func(Field) (descend bool)) { walk("", before, after, visit) }

func walk(path string, before, after any, visit func(Field) bool) {
	f := Field{Path: path, Before: fieldpath.Get[map[string]any](before), After: fieldpath.Get[map[string]any](after)}
	if f.Before == nil && f.After == nil || !visit(f) {
		return
	}
	was, is := fieldpath.Get[map[string]any](before, "properties"), fieldpath.Get[map[string]any](after, "properties")
	for _, name := range fieldpath.KeysOfBoth(was, is) {
		walk(f.PathOf(name), was[name], is[name], visit)
	}
	for _, inner := range []string{"items", "additionalProperties"} {
		walk(path+"[]", f.Before[inner], f.After[inner], visit)
	}
}

// PathOf returns the path of one of the field's properties.
func (f Field) PathOf(property string) string { return strings.TrimPrefix(f.Path+"."+property, ".") }

// InBoth reports whether both schemas have the field.
func (f Field) InBoth() bool { return f.Before != nil && f.After != nil }

// ChangedKeywords names the keywords, such as type or default, in which the schemas differ about the field itself.
// Prose does not count.
func (f Field) ChangedKeywords() []string {
	was, is := keywords(f.Before), keywords(f.After)
	return slices.DeleteFunc(fieldpath.KeysOfBoth(was, is), func(keyword string) bool { return reflect.DeepEqual(was[keyword], is[keyword]) })
}

func keywords(schema map[string]any) map[string]any {
	own := maps.Clone(schema)
	maps.DeleteFunc(own, func(keyword string, value any) bool {
		_, isSchema := value.(map[string]any)
		describesInside := isSchema && slices.Contains([]string{"properties", "items", "additionalProperties"}, keyword)
		isDefault := keyword == "x-kubernetes-list-type" && value == "atomic"
		return describesInside || isDefault || slices.Contains([]string{"description", "title", "example", "externalDocs"}, keyword)
	})
	return own
}
