package why

import (
	"maps"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

func inForce(s side.Side) helm.Defaults {
	if s.Defaults.InForce != nil {
		return *s.Defaults.InForce
	}
	return s.Defaults
}

func changedDefaults(from, to side.Side) []plan.DefaultChange {
	before, after := inForce(from), inForce(to)
	old, current := layer{defaults: before.Values, given: from.Values}, layer{defaults: after.Values, given: to.Values}
	// A record lacks the defaults of a subchart that no Chart.yaml declares.
	if from.Rendering != nil && to.Rendering != nil {
		old.defaults, current.defaults = withSubcharts(before), withSubcharts(after)
	}
	var changes []plan.DefaultChange
	var walk func(path fieldpath.Path, old, current layer, off bool)
	walk = func(path fieldpath.Path, old, current layer, off bool) {
		off = off || staysOff(old, current)
		for _, key := range fieldpath.KeysOfBoth(old.defaults, current.defaults) {
			a, b := old.defaults[key], current.defaults[key]
			switch {
			// With --reuse-values, Helm stores the user's values among the defaults.
			case old.overrides(key), current.overrides(key):
			case tableOrNothing(a) && tableOrNothing(b):
				walk(path.Key(key), old.below(key), current.below(key), off)
			case !same(a, b):
				changes = append(changes, plan.DefaultChange{Key: path.Key(key).String(), Before: a, After: b, SwitchedOff: off})
			}
		}
	}
	walk(nil, old, current, false)
	return withoutCopiedGlobals(changes, to.Values)
}

// layer is one table of a side's defaults, and the user's values for it.
type layer struct{ defaults, given map[string]any }

func (l layer) below(key string) layer {
	return layer{defaults: fieldpath.Get[map[string]any](l.defaults, key), given: fieldpath.Get[map[string]any](l.given, key)}
}

// overrides reports whether nothing of the default is inherited. Only tables are merged.
func (l layer) overrides(key string) bool {
	value, set := l.given[key]
	_, isTable := value.(map[string]any)
	merged := isTable && tableOrNothing(l.defaults[key])
	return set && !merged
}

// staysOff also holds for a table that comes or goes switched off.
func staysOff(old, current layer) bool {
	if old.defaults == nil || current.defaults == nil {
		return old.switchedOff() || current.switchedOff()
	}
	return old.switchedOff() && current.switchedOff()
}

func (l layer) switchedOff() bool {
	if enabled, set := l.given["enabled"]; set {
		return enabled == false
	}
	return l.defaults["enabled"] == false
}

func tableOrNothing(value any) bool {
	_, isTable := value.(map[string]any)
	return isTable || value == nil
}

// withSubcharts adds the defaults of each subchart that Helm has not merged into its parent's.
func withSubcharts(defaults helm.Defaults) map[string]any {
	values := map[string]any{}
	maps.Copy(values, defaults.Values)
	for name, subchart := range defaults.Subcharts {
		values[name] = fieldpath.Merged(withSubcharts(subchart), fieldpath.Get[map[string]any](values, name))
	}
	return values
}

// withoutCopiedGlobals leaves out a subchart's copy of a global that the top chart changes or the user sets.
func withoutCopiedGlobals(changes []plan.DefaultChange, given map[string]any) []plan.DefaultChange {
	told := map[string]bool{}
	for _, change := range changes {
		told[change.Key] = true
	}
	for _, set := range changedValues(nil, nil, map[string]any{"global": given["global"]}) {
		told[set.Key] = true
	}
	return slices.DeleteFunc(changes, func(change plan.DefaultChange) bool {
		_, key, copied := strings.Cut(change.Key, ".global.")
		return copied && told["global."+key]
	})
}
