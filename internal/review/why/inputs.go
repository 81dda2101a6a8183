// Package why tells what changed among a release's inputs, and which of them changes each object.
package why

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Inputs compares the values, the defaults and the versions of two sides. It is empty unless both are of a chart.
func Inputs(from, to side.Side) plan.Why {
	if !ofChart(from) || !ofChart(to) {
		return plan.Why{}
	}
	return plan.Why{
		Values:     changedValues(nil, from.Values, to.Values),
		Defaults:   changedDefaults(from, to),
		Changelogs: changelogs(inForce(from), inForce(to)),
	}
}

func ofChart(s side.Side) bool { return s.Chart != nil && s.Defaults.Edition.Name != "" }

// changedValues counts a null as a value, as it deletes a default.
func changedValues(path fieldpath.Path, before, after map[string]any) []plan.ValueChange {
	var changes []plan.ValueChange
	for _, key := range fieldpath.KeysOfBoth(before, after) {
		old, had := before[key]
		value, has := after[key]
		oldTable, wasTable := old.(map[string]any)
		table, isTable := value.(map[string]any)
		onlyTables := (wasTable || !had) && (isTable || !has)
		change := plan.ValueChange{Key: path.Key(key).String(), Action: plan.Update}
		switch {
		case onlyTables:
			changes = append(changes, changedValues(path.Key(key), oldTable, table)...)
			continue
		case !had:
			change.Action = plan.Add
		case !has:
			change.Action = plan.Remove
		case same(old, value):
			continue
		}
		changes = append(changes, change)
	}
	return changes
}

// same goes by JSON, as a number is an integer from --set and a float once it is stored.
func same(a, b any) bool {
	if reflect.DeepEqual(a, b) {
		return true
	}
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return errors.Join(firstErr, secondErr) == nil && bytes.Equal(first, second)
}
