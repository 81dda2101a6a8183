package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/valuereads"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/suggest"
)

// withNearestKey spells a key that does nothing, and the one that was probably meant: one beside it that is spelt
// much alike, or else the same key in another table.
func withNearestKey(path []string, defaults helm.Defaults, reads valuereads.Reads) string {
	table, key := path[:len(path)-1], path[len(path)-1]
	known := defaultKeys(nil, defaults)
	beside := reads.KeysIn(table)
	var elsewhere [][]string
	for _, other := range known {
		if name := other[len(other)-1]; slices.Equal(other[:len(other)-1], table) {
			beside = append(beside, name)
		} else if name == key {
			elsewhere = append(elsewhere, other)
		}
	}
	slices.Sort(beside)
	// Without its plural, replicas leads to replicaCount.
	name := cmp.Or(suggest.Nearest(key, beside), suggest.Nearest(strings.TrimSuffix(key, "s"), beside))
	nearest := append(slices.Clip(table), name)
	if name == "" && len(elsewhere) == 0 {
		return spelt(path)
	} else if name == "" {
		nearest = slices.MinFunc(elsewhere, func(a, b []string) int { return cmp.Or(cmp.Compare(len(a), len(b)), slices.Compare(a, b)) })
	}
	return spelt(path) + " (did you mean " + spelt(nearest) + "?)"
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
