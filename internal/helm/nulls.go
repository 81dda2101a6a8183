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
	if r.Previous != nil {
		previous := *r.Previous
		previous.Values = CopyValues(previous.Values)
		if r.reusesDefaults() {
			previous.Defaults = CopyValues(previous.Defaults)
		}
		r.Previous = &previous
	}
	if r.Capabilities.Helm.DropsNullOverNull() {
		r.inForce(defaults).dropNulls(r.Layers(), false)
	}
	return r
}

func (r Request) reusesDefaults() bool { return r.Previous != nil && r.ReuseValues && !r.ResetValues }

// inForce returns the defaults that the upgrade uses, which with --reuse-values are the previous revision's.
func (r Request) inForce(defaults Defaults) Defaults {
	if r.reusesDefaults() {
		defaults.Values = r.Previous.Defaults
	}
	return defaults
}

// Layers returns the user's values that count, the strongest first.
func (r Request) Layers() []map[string]any {
	carriesOver := r.ReuseValues || r.ResetThenReuseValues || len(r.Values) == 0
	if r.Previous != nil && carriesOver && !r.ResetValues {
		return []map[string]any{r.Values, r.Previous.Values}
	}
	return []map[string]any{r.Values}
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
		overriddenByNull := copiedUp
		if strongest >= 0 {
			overriddenByNull = layers[strongest][key] == nil
		}
		if overriddenByNull {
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
