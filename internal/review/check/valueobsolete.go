package check

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

func valueObsolete(in *Input) []plan.Finding {
	obsolete := obsoleteKeys(in)
	if len(obsolete) == 0 {
		return nil
	}
	return []plan.Finding{{
		Code: plan.ValueObsolete, Severity: plan.Warning,
		Message: fmt.Sprintf("You set %s. The old chart had a default for that and the new one has none, so it may no longer mean anything.", some(obsolete)),
		Fix:     advice("Look for the new key in the chart's upgrade notes or its values.yaml."),
	}}
}

func obsoleteKeys(in *Input) []string {
	if !in.RendersChart {
		return nil
	}
	var obsolete []string
	var walk func(keys []string, given map[string]any)
	walk = func(keys []string, given map[string]any) {
		oldDefaults := fieldpath.Get[map[string]any](in.From.Defaults.Values, keys...)
		for _, key := range slices.Sorted(maps.Keys(given)) {
			path := append(slices.Clip(keys), key)
			old, had := oldDefaults[key]
			switch {
			case !had || given[key] == nil:
			case in.To.Defaults.Allows(path):
				walk(path, fieldpath.Get[map[string]any](given, key))
			// An upgrade with --reuse-values stores the user's values among the chart's defaults.
			case !reflect.DeepEqual(old, fieldpath.Get[any](in.From.Values, path...)):
				obsolete = append(obsolete, strings.Join(path, "."))
			}
		}
	}
	walk(nil, in.To.Values)
	return obsolete
}
