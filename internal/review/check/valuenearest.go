package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/suggest"
)

// withNearestKey spells a key that does nothing, and the one that was probably meant: one beside it that is spelt
// much alike, or else the only one of its name that is a table further in or out, and is not set.
func (v valuesInUse) withNearestKey(path []string) string {
	table, key := path[:len(path)-1], path[len(path)-1]
	isSet := func(path []string) bool { return fieldpath.Get[any](v.values, path...) != nil }
	beside := v.reads().KeysIn(table)
	var misplaced []string
	for _, other := range defaultKeys(nil, v.defaults) {
		if name := other[len(other)-1]; slices.Equal(other[:len(other)-1], table) {
			beside = append(beside, name)
		} else if (lacksOneTable(path, other) || lacksOneTable(other, path)) && !isSet(other) {
			misplaced = append(misplaced, spelt(other))
		}
	}
	// A key that merely starts the same, as pod and podSecurityContext, is another setting.
	beside = slices.DeleteFunc(beside, func(name string) bool { return len(name) > 2*len(key) })
	slices.Sort(beside)
	slices.Sort(misplaced)
	// Without its plural, replicas leads to replicaCount.
	if name := cmp.Or(suggest.Nearest(key, beside), suggest.Nearest(strings.TrimSuffix(key, "s"), beside)); name != "" {
		return spelt(path) + " (did you mean " + spelt(append(slices.Clip(table), name)) + "?)"
	}
	if misplaced = slices.Compact(misplaced); len(misplaced) == 1 {
		return spelt(path) + " (did you mean " + misplaced[0] + "?)"
	}
	return spelt(path)
}

// lacksOneTable reports whether the short path is the long one without one of the tables that lead to its key.
func lacksOneTable(short, long []string) bool {
	for i := range len(long) - 1 {
		if len(short) == len(long)-1 && slices.Equal(short[:i], long[:i]) && slices.Equal(short[i:], long[i+1:]) {
			return true
		}
	}
	return false
}

// defaultKeys lists every key of the defaults, each with the keys that lead to it.
func defaultKeys(above []string, defaults helm.Defaults) [][]string {
	var keys [][]string
	for key := range defaults.Values {
		path := append(slices.Clip(above), key)
		keys = append(append(keys, path), defaultKeys(path, helm.Defaults{Values: fieldpath.Get[map[string]any](defaults.Values, key)})...)
	}
	for name, subchart := range defaults.Subcharts {
		path := append(slices.Clip(above), name)
		keys = append(append(keys, path), defaultKeys(path, subchart)...)
	}
	return keys
}

func spelt(keys []string) string {
	var path fieldpath.Path
	for _, key := range keys {
		path = path.Key(key)
	}
	return path.String()
}
