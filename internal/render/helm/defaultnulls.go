package helm

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// KeepDefaultNulls is for a Helm whose templates see the nulls of the defaults, and a linked SDK that drops those
// but keeps the user's. It moves them, in place, to the values of a request that ForCaller has returned. enabled
// is the chart with the subcharts that will be rendered. undo takes the nulls out of the rendered values again.
func (r Request) KeepDefaultNulls(defaults, enabled Defaults) (undo func(values map[string]any)) {
	layers := r.Layers()
	nulls := r.inForce(defaults).nulls(nil, layers, enabled, false)
	// Any value at all would stop Helm from carrying over those of the previous revision.
	target := layers[len(layers)-1]
	if r.reusesDefaults() {
		target = layers[0]
	}
	for _, null := range nulls {
		table := target
		for _, key := range null.keys[:len(null.keys)-1] {
			if table[key] == nil {
				table[key] = map[string]any{}
			}
			table = fieldpath.Get[map[string]any](table, key)
		}
		table[null.key()] = nil
		// A null over a default of the top level deletes the key.
		delete(null.table, null.key())
	}
	return func(values map[string]any) {
		for _, null := range nulls {
			delete(fieldpath.Get[map[string]any](values, null.keys[:len(null.keys)-1]...), null.key())
		}
	}
}

// defaultNull is a null in a table of defaults, with its keys from the top chart's values on.
type defaultNull struct {
	keys  []string
	table map[string]any
}

func (n defaultNull) key() string { return n.keys[len(n.keys)-1] }

// nulls finds those that nothing overrides. Helm copies the defaults of a declared subchart into its parent's,
// so that a null of their top level deletes itself.
func (d Defaults) nulls(keys []string, layers []map[string]any, enabled Defaults, copiedUp bool) []defaultNull {
	found := slices.DeleteFunc(nullsIn(keys, layers, d.Values), func(null defaultNull) bool { return copiedUp && len(null.keys) == len(keys)+1 })
	for name, inner := range enabled.Subcharts {
		stronger := below(append(slices.Clip(layers), d.Values), name)
		found = append(found, d.Subcharts[name].nulls(append(slices.Clip(keys), name), stronger, inner, copiedUp || d.Declares)...)
	}
	return found
}

func nullsIn(keys []string, layers []map[string]any, table map[string]any) []defaultNull {
	var found []defaultNull
	for key, value := range table {
		inner, isTable := value.(map[string]any)
		overridden := slices.ContainsFunc(layers, func(layer map[string]any) bool {
			given, found := layer[key]
			_, givenTable := given.(map[string]any)
			merges := isTable && givenTable
			return found && !merges
		})
		path := append(slices.Clip(keys), key)
		switch {
		case overridden:
		case value == nil:
			found = append(found, defaultNull{keys: path, table: table})
		default:
			found = append(found, nullsIn(path, below(layers, key), inner)...)
		}
	}
	return found
}
