package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/texttheater/golang-levenshtein/levenshtein"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/internal/valuereads"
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
	var nearest []string
	best := len(key)/2 + 1
	for _, name := range beside {
		if distance := spellingDistance(key, name); distance < best {
			nearest, best = append(slices.Clip(table), name), distance
		}
	}
	const typo = 2
	if len(elsewhere) > 0 && best > typo {
		nearest = slices.MinFunc(elsewhere, func(a, b []string) int {
			return cmp.Or(cmp.Compare(spellingDistance(spelt(path), spelt(a)), spellingDistance(spelt(path), spelt(b))), slices.Compare(a, b))
		})
	}
	if nearest == nil {
		return spelt(path)
	}
	return spelt(path) + " (did you mean " + spelt(nearest) + "?)"
}

func spellingDistance(a, b string) int {
	return levenshtein.DistanceForStrings([]rune(strings.ToLower(a)), []rune(strings.ToLower(b)), levenshtein.DefaultOptionsWithSub)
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
