package digest

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
)

const crdKind = "CustomResourceDefinition"

// CRD sums up a definition whose spec changes. If all its lists are empty, only descriptions or rules do.
type CRD struct {
	Name string
	// Only versions that are served count.
	LostVersions, GainedVersions []string
	// Schemas lists the versions that stay, and lose or gain fields.
	Schemas []Schema
}

// Schema has the topmost fields that one version of a CRD loses and gains, the shallow ones first.
type Schema struct {
	Version                  string
	LostFields, GainedFields []string
}

func changedCRDs(changes []Change) []CRD {
	var crds []CRD
	for _, change := range changes {
		hasBothSides := change.Before != nil && change.After != nil
		if change.Kind != crdKind || !hasBothSides {
			continue
		}
		if !reflect.DeepEqual(change.Before["spec"], change.After["spec"]) {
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
		if len(lost) > 0 || len(gained) > 0 {
			crd.Schemas = append(crd.Schemas, Schema{Version: version, LostFields: lost, GainedFields: gained})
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

func fieldsOnlyIn(schema, other any) []string {
	fields := fieldsBelow("", schema, other)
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
