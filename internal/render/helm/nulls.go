package helm

import (
	"maps"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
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
		r.inForce(defaults).dropNulls(r.Layers(), nullRules{withoutDefault: r.Capabilities.Helm.DropsNullWithoutDefault()})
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

// nullRules says which nulls go, besides one that overrides another.
type nullRules struct {
	withoutDefault bool
	// Helm copies the defaults of a declared subchart into its parent's, so that they override themselves.
	copiedUp bool
}

// dropNulls takes the layers of values that override the chart's, the strongest first.
func (d Defaults) dropNulls(layers []map[string]any, rules nullRules) {
	for key, value := range d.Values {
		if _, isSubchart := d.Subcharts[key]; !isSubchart {
			rules.dropNested(below(layers, key), fieldpath.Get[map[string]any](value))
		}
	}
	rules.copiedUp = rules.copiedUp || d.Declares
	for name, subchart := range d.Subcharts {
		subchart.dropNulls(below(append(slices.Clip(layers), d.Values), name), rules)
	}
}

func (rules nullRules) dropNested(layers []map[string]any, table map[string]any) {
	keys := slices.Collect(maps.Keys(table))
	if rules.withoutDefault && table != nil {
		for _, layer := range layers {
			keys = slices.AppendSeq(keys, maps.Keys(layer))
		}
	}
	for _, key := range keys {
		if table[key] != nil {
			rules.dropNested(below(layers, key), fieldpath.Get[map[string]any](table, key))
			continue
		}
		strongest := slices.IndexFunc(layers, func(layer map[string]any) bool { _, found := layer[key]; return found })
		overriddenByNull := rules.copiedUp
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
