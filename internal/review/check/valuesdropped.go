package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

func valuesDropped(in *Input) []plan.Finding {
	// With --reset-values, which helmfile always passes, that is what the user asks for.
	if !in.RendersChart || in.To.ResetsValues {
		return nil
	}
	keys := missingKeys(nil, in.From.Values, in.To.Values)
	if len(keys) == 0 {
		return nil
	}
	old := "the old side"
	if revision := in.From.Chart.Revision; revision > 0 {
		old = fmt.Sprint("revision ", revision)
	}
	return []plan.Finding{{
		Code: plan.ValuesDropped, Severity: plan.Warning,
		Message: fmt.Sprintf("These values of %s are not given again, and go back to the chart's defaults: %s.", old, some(keys)),
		Fix:     advice("If that is meant, say so with --reset-values. To keep them, upgrade with --reset-then-reuse-values"),
	}}
}

func missingKeys(path fieldpath.Path, old, given map[string]any) []string {
	var keys []string
	for _, key := range slices.Sorted(maps.Keys(old)) {
		value, found := given[key]
		table, wasTable := old[key].(map[string]any)
		inner, isTable := value.(map[string]any)
		overwritten := found && !isTable
		if wasTable && !overwritten {
			keys = append(keys, missingKeys(path.Key(key), table, inner)...)
		} else if !found && old[key] != nil {
			keys = append(keys, path.Key(key).String())
		}
	}
	return keys
}
