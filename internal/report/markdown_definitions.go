package report

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
)

// definitionSummary sums up a changed CRD by the versions and fields that it gains and loses.
func definitionSummary(e *entry) []string {
	if e.Kind != "CustomResourceDefinition" || e.Before == nil || e.After == nil {
		return nil
	}
	before, after := servedSchemas(e.Before), servedSchemas(e.After)
	var parts []string
	tell := func(lead, noun string, names []string) {
		if len(names) > 0 {
			parts = append(parts, lead+" "+count(len(names), noun)+" ("+list(names, 5, code)+")")
		}
	}
	tell("**loses**", "version", missingFrom(after, before))
	tell("gains", "version", missingFrom(before, after))
	for _, version := range slices.Sorted(maps.Keys(after)) {
		if old, kept := before[version]; kept {
			tell(code(version)+" **loses**", "field", fieldsOnlyIn(old, after[version]))
			tell(code(version)+" gains", "field", fieldsOnlyIn(after[version], old))
		}
	}
	if len(parts) == 0 && !reflect.DeepEqual(e.Before["spec"], e.After["spec"]) {
		parts = []string{"the same versions and fields, with other descriptions or rules"}
	}
	if len(parts) == 0 {
		return nil
	}
	return []string{code(e.Name) + ": " + strings.Join(parts, "; ")}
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

func missingFrom(some, all map[string]any) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(key string) bool { _, found := some[key]; return found })
}

// fieldsOnlyIn lists the topmost fields that one schema has and the other lacks, the shallow ones first.
func fieldsOnlyIn(schema, other any) []string {
	var fields []string
	var walk func(path string, schema, other any)
	walk = func(path string, schema, other any) {
		others := fieldpath.Get[map[string]any](other, "properties")
		for name, property := range fieldpath.Get[map[string]any](schema, "properties") {
			if field := strings.TrimPrefix(path+"."+name, "."); others[name] == nil {
				fields = append(fields, field)
			} else {
				walk(field, property, others[name])
			}
		}
		for _, inner := range []string{"items", "additionalProperties"} {
			if nested := fieldpath.Get[map[string]any](schema, inner); nested != nil {
				walk(path+"[]", nested, fieldpath.Get[any](other, inner))
			}
		}
	}
	walk("", schema, other)
	slices.SortFunc(fields, func(a, b string) int { return cmp.Or(strings.Count(a, ".")-strings.Count(b, "."), cmp.Compare(a, b)) })
	return fields
}
