package secrets

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// ShownDefaults returns why the release changes, with each default hidden that its changes do not show anyway.
// It is for a release whose changes are partly masked or left out, as any default may stand in those parts.
func ShownDefaults(release plan.Release) plan.Why {
	return withDefaults(release.Why, func(_ map[string]any, _ fieldpath.Path, written string) bool {
		return !slices.ContainsFunc(release.Changes, func(c plan.Change) bool {
			return strings.Contains(c.BeforeText, written) || strings.Contains(c.AfterText, written)
		})
	})
}

// why masks a default as it would a field of an object. One that is in a Secret goes too, although anyone who has
// the chart can read it there.
func (m *Masker) why(why plan.Why) plan.Why {
	why.Values = slices.Clone(why.Values)
	for i, value := range why.Values {
		why.Values[i].Key = m.message(value.Key)
	}
	return withDefaults(why, func(document map[string]any, path fieldpath.Path, written string) bool {
		isSecret := m.values[written] && m.keys.holdsValue(written)
		holdsSecret := len(m.known.find(written)) > 0 || len(m.keys.settings(written)) > 0
		return isSecret || holdsSecret || len(m.keys.byPlace(document, path, written)) > 0
	})
}

// withDefaults replaces each string or number in the defaults that hides says to.
func withDefaults(why plan.Why, hides func(document map[string]any, path fieldpath.Path, written string) bool) plan.Why {
	mask := func(key string, value, other any, changed string) any {
		// The last two keys say what a value is, as in "token.value" and "existingSecret.key".
		keys := strings.Split(strings.NewReplacer(`["`, ".", `"]`, "").Replace("values."+key), ".")
		outer, inner := keys[len(keys)-2], keys[len(keys)-1]
		document := map[string]any{outer: map[string]any{inner: value}}
		masked, _ := fieldpath.Rewrite(document, map[string]any{outer: map[string]any{inner: other}},
			func(path fieldpath.Path, value, other any) (any, fieldpath.Edit) {
				if written, _ := scalar(value); written != "" && hides(document, path, written) {
					return Marker(value == other, changed), fieldpath.Replace
				}
				return nil, fieldpath.Descend
			})
		return fieldpath.Get[any](masked, outer, inner)
	}
	why.Defaults = slices.Clone(why.Defaults)
	for i, d := range why.Defaults {
		why.Defaults[i].Before, why.Defaults[i].After = mask(d.Key, d.Before, d.After, Old), mask(d.Key, d.After, d.Before, New)
	}
	return why
}
