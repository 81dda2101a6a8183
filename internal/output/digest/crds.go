package digest

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

const crdKind = "CustomResourceDefinition"

// CRD sums up a definition whose served versions or schemas change. If all its lists are empty, only descriptions do.
type CRD struct {
	Name string
	// Only versions that are served count.
	LostVersions, GainedVersions []string
	// Schemas lists the versions that stay, and whose fields change.
	Schemas []Schema
}

// Schema has the topmost fields that one version of a CRD loses and gains, the shallow ones first.
type Schema struct {
	Version                  string
	LostFields, GainedFields []string
	// ChangedFields stay, and have another type, default or rule.
	ChangedFields []string
}

func changedCRDs(changes []Change) []CRD {
	var crds []CRD
	for _, change := range changes {
		if change.schemasDiffer() {
			crds = append(crds, summarizeCRD(change))
		}
	}
	return crds
}

func summarizeCRD(change Change) CRD {
	before, after := servedSchemas(change.Before), servedSchemas(change.After)
	crd := CRD{Name: change.Name, LostVersions: versionsOnlyIn(before, after), GainedVersions: versionsOnlyIn(after, before)}
	for _, version := range slices.Sorted(maps.Keys(after)) {
		old, stays := before[version]
		if !stays {
			continue
		}
		lost, gained := fieldsOnlyIn(old, after[version]), fieldsOnlyIn(after[version], old)
		changed := shallowFirst(changedBelow("", old, after[version]))
		if len(lost)+len(gained)+len(changed) > 0 {
			crd.Schemas = append(crd.Schemas, Schema{Version: version, LostFields: lost, GainedFields: gained, ChangedFields: changed})
		}
	}
	return crd
}

func servedSchemas(definition map[string]any) map[string]any {
	schemas := map[string]any{}
	for _, version := range fieldpath.Get[[]any](definition, "spec", "versions") {
		if fieldpath.Get[bool](version, "served") {
			schemas[fieldpath.Get[string](version, "name")] = fieldpath.Get[any](version, "schema", "openAPIV3Schema")
		}
	}
	return schemas
}

func versionsOnlyIn(schemas, others map[string]any) []string {
	var versions []string
	for _, version := range slices.Sorted(maps.Keys(schemas)) {
		if _, found := others[version]; !found {
			versions = append(versions, version)
		}
	}
	return versions
}

func fieldsOnlyIn(schema, other any) []string { return shallowFirst(fieldsBelow("", schema, other)) }

func shallowFirst(fields []string) []string {
	slices.SortFunc(fields, func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Count(a, "."), strings.Count(b, ".")), cmp.Compare(a, b))
	})
	return fields
}

// fieldsBelow lists the topmost fields under path that schema has and other lacks.
func fieldsBelow(path string, schema, other any) []string {
	var fields []string
	others := fieldpath.Get[map[string]any](other, "properties")
	for name, property := range fieldpath.Get[map[string]any](schema, "properties") {
		field := strings.TrimPrefix(path+"."+name, ".")
		if others[name] == nil {
			fields = append(fields, field)
		} else {
			fields = append(fields, fieldsBelow(field, property, others[name])...)
		}
	}
	for _, inner := range []string{"items", "additionalProperties"} {
		if nested := fieldpath.Get[map[string]any](schema, inner); nested != nil {
			fields = append(fields, fieldsBelow(path+"[]", nested, fieldpath.Get[any](other, inner))...)
		}
	}
	return fields
}

// changedBelow lists the fields at and under path that both schemas have, with other keywords.
func changedBelow(path string, before, after any) []string {
	old, current := fieldpath.Get[map[string]any](before), fieldpath.Get[map[string]any](after)
	if old == nil || current == nil {
		return nil
	}
	var fields []string
	if !reflect.DeepEqual(keywords(old), keywords(current)) {
		fields = append(fields, cmp.Or(path, "."))
	}
	for name, property := range fieldpath.Get[map[string]any](old, "properties") {
		fields = append(fields, changedBelow(strings.TrimPrefix(path+"."+name, "."), property, fieldpath.Get[any](current, "properties", name))...)
	}
	for _, inner := range []string{"items", "additionalProperties"} {
		fields = append(fields, changedBelow(path+"[]", old[inner], current[inner])...)
	}
	return fields
}

// keywords returns what a schema says of its field itself, but for prose.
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
