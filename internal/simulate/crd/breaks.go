package crd

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd/crdschema"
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
	was, is := crdschema.Served(before), crdschema.Served(after)
	for _, version := range slices.Sorted(maps.Keys(was)) {
		schema, served := is[version]
		if !served {
			breaks = append(breaks, version+" is no longer served")
			continue
		}
		for _, narrowing := range narrowings(was[version], schema) {
			if len(was) > 1 {
				narrowing += " in " + version
			}
			breaks = append(breaks, narrowing)
		}
	}
	return breaks
}

// narrowings looks only where both schemas describe a field. The status is left out, as the operator that comes
// with the definition writes it.
func narrowings(before, after any) (found []string) {
	crdschema.Walk(before, after, func(f crdschema.Field) bool {
		if !f.InBoth() || f.Path == "status" {
			return false
		}
		if was, is := f.Before["type"], f.After["type"]; was != nil && is != nil && was != is {
			if widens := was == "integer" && is == "number"; !widens {
				found = append(found, fmt.Sprintf("%s changes from %v to %v", f.Path, was, is))
			}
			return false
		}
		found = append(found, slices.Concat(newlyRequired(f), lostValues(f), tighterBounds(f))...)
		return true
	})
	return found
}

func newlyRequired(f crdschema.Field) (found []string) {
	for _, name := range onlyIn(f.After["required"], f.Before["required"]) {
		if fieldpath.Get[any](f.After, "properties", name, "default") == nil {
			found = append(found, f.PathOf(name)+" becomes required")
		}
	}
	return found
}

func lostValues(f crdschema.Field) []string {
	switch lost := onlyIn(f.Before["enum"], f.After["enum"]); {
	case f.After["enum"] == nil:
	case f.Before["enum"] == nil:
		return []string{f.Path + " takes only listed values"}
	case len(lost) > 0:
		return []string{f.Path + " no longer takes " + strings.Join(lost, " or ")}
	}
	return nil
}

func onlyIn(list, other any) (only []string) {
	for _, item := range fieldpath.Get[[]any](list) {
		if !slices.ContainsFunc(fieldpath.Get[[]any](other), func(twin any) bool { return reflect.DeepEqual(item, twin) }) {
			only = append(only, fmt.Sprint(item))
		}
	}
	return only
}

func tighterBounds(f crdschema.Field) (found []string) {
	for _, bound := range []string{"minimum", "minLength", "minItems", "minProperties", "maximum", "maxLength", "maxItems", "maxProperties"} {
		is, bounded := number(f.After[bound])
		was, wasBounded := number(f.Before[bound])
		tighter := is < was || !wasBounded
		if strings.HasPrefix(bound, "min") {
			// No length is less than 0.
			tighter = is > was || bound == "minimum" && !wasBounded
		}
		if bounded && tighter {
			found = append(found, fmt.Sprintf("%s gets the %s %v", f.Path, bound, f.After[bound]))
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
