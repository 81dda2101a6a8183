package terraform

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// WriteOnlyPrefix starts the placeholder of a write-only value, and its revision ends it.
const WriteOnlyPrefix = "write-only-"

// WriteOnly says what the apply does with the values of set_wo, which no plan holds.
type WriteOnly struct {
	// Placeholder is set if they are given to Helm. Named says that it stands at their keys among the values already.
	Placeholder string
	Named       bool
}

// SameValues goes by JSON, as a number is an integer from set and a float once it is stored.
func SameValues(a, b any) bool {
	first, _ := json.Marshal(a) // Values come from YAML or JSON.
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}

// beyond returns the values that the others lack, and with orDiffer those too that they have otherwise.
func beyond(values, others map[string]any, orDiffer bool) map[string]any {
	rest := map[string]any{}
	for key, value := range values {
		other, found := others[key]
		table, isTable := value.(map[string]any)
		otherTable, otherIsTable := other.(map[string]any)
		if isTable && (otherIsTable || !found) {
			if inner := beyond(table, otherTable, orDiffer); len(inner) > 0 {
				rest[key] = inner
			}
		} else if !found || orDiffer && !SameValues(value, other) {
			rest[key] = value
		}
	}
	return rest
}

// writeOnly returns what the release's record holds of set_wo: all that Terraform has no record of.
func (r Resource) writeOnly(from deploy.State) map[string]any {
	if !r.State.HasWriteOnly || from.History.Baseline() == nil {
		return nil
	}
	return beyond(from.History.Baseline().Values, r.State.Values, true)
}

// noteWriteOnlySecrets also counts what is deployed at the keys that set_wo has among the next values, as after an import.
func (r Resource) noteWriteOnlySecrets(job deploy.Job, from deploy.State, next map[string]any) {
	found := secrets.Scalars(r.writeOnly(from))
	if old := deployed(from); old != nil && r.WriteOnly.Named {
		fieldpath.Rewrite(next, old.Values, func(_ fieldpath.Path, value, stored any) (any, fieldpath.Edit) {
			if value == r.WriteOnly.Placeholder && !strings.HasPrefix(fieldpath.Get[string](stored), WriteOnlyPrefix) {
				found = append(found, secrets.Scalars(stored)...)
			}
			return nil, fieldpath.Descend
		})
	}
	job.Env.Secrets.AddResolved(found...)
}

// withWriteOnly takes the keys of set_wo from the release, where the plan does not tell them.
func (r Resource) withWriteOnly(values map[string]any, from deploy.State) map[string]any {
	stored := r.writeOnly(from)
	switch {
	case r.Action == Keep:
		return fieldpath.Merged(values, stored)
	case r.WriteOnly.Placeholder == "" || r.WriteOnly.Named:
		return values
	}
	placeholders, _ := fieldpath.Rewrite(beyond(stored, values, false), nil, func(_ fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
		if _, isText := value.(string); isText {
			return r.WriteOnly.Placeholder, fieldpath.Replace
		}
		return nil, fieldpath.Descend
	})
	return fieldpath.Merged(values, placeholders)
}

// valueNotes tells where an upgrade's values are not those that a reader of the configuration expects.
func (r Resource) valueNotes(script deploy.Script) (notes []deploy.Note) {
	if r.Action != Update && r.Action != Create {
		return nil
	}
	var keys []string
	lost := beyond(beyond(script.From.Values, r.State.Values, false), script.To.Values, false)
	fieldpath.Rewrite(lost, nil, func(path fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
		if _, isTable := value.(map[string]any); isTable {
			return nil, fieldpath.Descend
		}
		keys = append(keys, path.String())
		return nil, fieldpath.Delete
	})
	if slices.Sort(keys); len(keys) > 0 {
		notes = append(notes, deploy.ValuesLost{Keys: keys, WriteOnly: r.State.HasWriteOnly && r.WriteOnly.Placeholder == ""})
	}
	return notes
}
