package helm

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
)

// ForCaller returns the request with values of its own, for an action to change. For a Helm that deletes
// a key where null overrides null, and a linked SDK that would keep it, such keys are taken out
// beforehand: here, and in place in the defaults, which must be those of the chart that is rendered.
func (r Request) ForCaller(defaults Defaults) Request {
	r.Values = CopyValues(r.Values)
	layers := []map[string]any{r.Values}
	if r.Previous != nil {
		previous := *r.Previous
		previous.Values, r.Previous = CopyValues(previous.Values), &previous
		if r.ReuseValues && !r.ResetValues {
			previous.Defaults = CopyValues(previous.Defaults)
			defaults.Values = previous.Defaults
		}
		if !r.ResetValues && (r.ReuseValues || r.ResetThenReuseValues || len(r.Values) == 0) {
			layers = append(layers, previous.Values)
		}
	}
	if r.Capabilities.Helm.DropsNullOverNull() {
		defaults.dropNulls(layers, false)
	}
	return r
}

// dropNulls takes the layers of values that override the chart's, the strongest first. Helm copies the
// defaults of a declared subchart into its parent's, so that they override themselves.
func (d Defaults) dropNulls(layers []map[string]any, copiedUp bool) {
	for key, value := range d.Values {
		if _, isSubchart := d.Subcharts[key]; !isSubchart {
			dropNestedNulls(below(layers, key), fieldpath.Get[map[string]any](value), copiedUp)
		}
	}
	for name, subchart := range d.Subcharts {
		subchart.dropNulls(below(append(slices.Clip(layers), d.Values), name), copiedUp || d.Declares)
	}
}

func dropNestedNulls(layers []map[string]any, table map[string]any, copiedUp bool) {
	for key, value := range table {
		if value != nil {
			dropNestedNulls(below(layers, key), fieldpath.Get[map[string]any](value), copiedUp)
			continue
		}
		strongest := slices.IndexFunc(layers, func(layer map[string]any) bool { _, found := layer[key]; return found })
		if strongest < 0 && copiedUp || strongest >= 0 && layers[strongest][key] == nil {
			for _, layer := range append(layers, table) {
				delete(layer, key)
			}
		}
	}
}

func below(layers []map[string]any, key string) []map[string]any {
	inner := make([]map[string]any, len(layers))
	for i, layer := range layers {
		inner[i] = fieldpath.Get[map[string]any](layer, key)
	}
	return inner
}
