package crd

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Breaks says in what a definition stops accepting the objects that it did. Either side may be nil.
func Breaks(before, after map[string]any) (breaks []string) {
	if before == nil || after == nil {
		return nil
	}
	if was, is := fieldpath.Get[string](before, "spec", "scope"), fieldpath.Get[string](after, "spec", "scope"); was != is {
		breaks = append(breaks, "its scope becomes "+is)
	}
	was, is := servedSchemas(before), servedSchemas(after)
	for _, version := range slices.Sorted(maps.Keys(was)) {
		schema, served := is[version]
		if !served {
			breaks = append(breaks, version+" is no longer served")
			continue
		}
		for _, narrowing := range narrowings("", was[version], schema) {
			if len(was) > 1 {
				narrowing += " in " + version
			}
			breaks = append(breaks, narrowing)
		}
	}
	return breaks
}

func servedSchemas(definition map[string]any) map[string]map[string]any {
	schemas := map[string]map[string]any{}
	for _, version := range fieldpath.Get[[]any](definition, "spec", "versions") {
		if fieldpath.Get[bool](version, "served") {
			schemas[fieldpath.Get[string](version, "name")] = fieldpath.Get[map[string]any](version, "schema", "openAPIV3Schema")
		}
	}
	return schemas
}

// narrowings looks only where both schemas describe a field. The status is left out, as the operator that comes
// with the definition writes it.
func narrowings(path string, before, after map[string]any) (found []string) {
	if before == nil || after == nil || path == "status" {
		return nil
	}
	child := func(name string) string { return strings.TrimPrefix(path+"."+name, ".") }
	if was, is := before["type"], after["type"]; was != nil && is != nil && was != is {
		if was == "integer" && is == "number" {
			return nil
		}
		return []string{fmt.Sprintf("%s changes from %v to %v", path, was, is)}
	}
	properties := fieldpath.Get[map[string]any](after, "properties")
	for _, name := range onlyIn(after["required"], before["required"]) {
		if fieldpath.Get[any](properties, name, "default") == nil {
			found = append(found, child(name)+" becomes required")
		}
	}
	if lost := onlyIn(before["enum"], after["enum"]); after["enum"] != nil && len(lost) > 0 {
		found = append(found, path+" no longer takes "+strings.Join(lost, " or "))
	} else if before["enum"] == nil && after["enum"] != nil {
		found = append(found, path+" takes only listed values")
	}
	found = append(found, tighterBounds(path, before, after)...)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		found = append(found, narrowings(child(name), fieldpath.Get[map[string]any](before, "properties", name), fieldpath.Get[map[string]any](properties, name))...)
	}
	for _, inner := range []string{"items", "additionalProperties"} {
		found = append(found, narrowings(path+"[]", fieldpath.Get[map[string]any](before, inner), fieldpath.Get[map[string]any](after, inner))...)
	}
	return found
}

func onlyIn(list, other any) (only []string) {
	for _, item := range fieldpath.Get[[]any](list) {
		if !slices.ContainsFunc(fieldpath.Get[[]any](other), func(twin any) bool { return reflect.DeepEqual(item, twin) }) {
			only = append(only, fmt.Sprint(item))
		}
	}
	return only
}

func tighterBounds(path string, before, after map[string]any) (found []string) {
	for _, bound := range []string{"minimum", "minLength", "minItems", "minProperties", "maximum", "maxLength", "maxItems", "maxProperties"} {
		is, bounded := number(after[bound])
		was, wasBounded := number(before[bound])
		tighter := is < was || !wasBounded
		if strings.HasPrefix(bound, "min") {
			// No length is less than 0.
			tighter = is > was || bound == "minimum" && !wasBounded
		}
		if bounded && tighter {
			found = append(found, fmt.Sprintf("%s gets the %s %v", path, bound, after[bound]))
		}
	}
	return found
}

func number(value any) (float64, bool) {
	if whole, isWhole := value.(int64); isWhole {
		return float64(whole), true
	}
	fraction, isFraction := value.(float64)
	return fraction, isFraction
}
