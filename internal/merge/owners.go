package merge

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
)

// Owners tells who wrote the fields of a live object, from its managedFields.
type Owners struct{ live map[string]any }

// OwnersOf returns the owners of the object's fields.
func OwnersOf(live map[string]any) Owners { return Owners{live: live} }

// Of returns the managers that own the field, a part of it, or the atomic list or map that holds it.
func (o Owners) Of(path fieldpath.Path) []string {
	var managers []string
	for _, entry := range fieldpath.Get[[]any](o.live, "metadata", "managedFields") {
		manager := fieldpath.Get[string](entry, "manager")
		if !slices.Contains(managers, manager) && o.owns(fieldpath.Get[map[string]any](entry, "fieldsV1"), path) {
			managers = append(managers, manager)
		}
	}
	slices.Sort(managers)
	return managers
}

func (o Owners) owns(set map[string]any, path fieldpath.Path) bool {
	for i, step := range path {
		if len(set) == 0 {
			return i > 0
		}
		key := "f:" + step.Key
		if step.InList {
			key = itemKey(set, path[:i+1].Get(o.live))
		}
		var found bool
		if set, found = set[key].(map[string]any); !found {
			return false
		}
	}
	return true
}

// itemKey finds a list item in a field set, which names it by its key fields or by its value.
func itemKey(set map[string]any, item any) string {
	for key := range set {
		var keyFields map[string]any
		if text, keyed := strings.CutPrefix(key, "k:"); keyed && kjson.Unmarshal([]byte(text), &keyFields) == nil {
			same := true
			for name, value := range keyFields {
				same = same && reflect.DeepEqual(value, fieldpath.Get[any](item, name))
			}
			if same {
				return key
			}
		}
	}
	value, _ := json.Marshal(item)
	return "v:" + string(value)
}
