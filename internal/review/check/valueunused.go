package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/valuereads"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

func valueUnused(in *Input) []plan.Finding {
	if in.To.Rendering == nil {
		return nil
	}
	defaults, obsolete := in.To.Defaults, obsoleteKeys(in)
	// Most values have a default, and then no template needs to be read.
	reads := sync.OnceValue(func() valuereads.Reads {
		return valuereads.Of(in.To.Rendering.Chart.Outline(), append(allDefaults(defaults), in.To.Values)...)
	})
	var unused [][]string
	var walk func(keys []string, given map[string]any)
	walk = func(keys []string, given map[string]any) {
		for _, key := range slices.Sorted(maps.Keys(given)) {
			path, table := append(slices.Clip(keys), key), fieldpath.Get[map[string]any](given, key)
			switch {
			case given[key] == nil, holdsAnchors(path), slices.Contains(obsolete, strings.Join(path, ".")):
			case hasDefault(defaults, path), reads().Use(path) == valuereads.ByKey:
				walk(path, table)
			case reads().Use(path) == valuereads.Unread:
				unused = append(unused, path)
			}
		}
	}
	walk(nil, in.To.Values)
	if len(unused) == 0 {
		return nil
	}
	const most = 30
	var named []string
	for _, path := range unused[:min(most, len(unused))] {
		named = append(named, withNearestKey(path, defaults, reads()))
	}
	keys := strings.Join(named, ", ")
	if len(unused) > most {
		keys += fmt.Sprintf(" and %d more", len(unused)-most)
	}
	return []plan.Finding{{
		Code: plan.ValueUnused, Severity: plan.Warning,
		Message: fmt.Sprintf("You set %s. No chart has a default for that and no template reads it, so it does nothing.", keys),
		Fix:     advice("Correct the key, or take it out of your values."),
	}}
}

// holdsAnchors goes by the names that people give a key whose value they only refer to elsewhere in the file.
func holdsAnchors(path []string) bool {
	return len(path) == 1 && slices.ContainsFunc([]string{"x-", "_", "."}, func(start string) bool { return strings.HasPrefix(path[0], start) })
}

// hasDefault also looks for a global in each subchart.
func hasDefault(defaults helm.Defaults, path []string) bool {
	if defaults.Allows(path) {
		return true
	}
	return path[0] == "global" && slices.ContainsFunc(slices.Collect(maps.Values(defaults.Subcharts)), func(subchart helm.Defaults) bool {
		return hasDefault(subchart, path)
	})
}

func allDefaults(defaults helm.Defaults) []map[string]any {
	all := []map[string]any{defaults.Values}
	for _, subchart := range defaults.Subcharts {
		all = append(all, allDefaults(subchart)...)
	}
	return all
}
