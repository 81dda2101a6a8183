package merge

import (
	"bytes"
	"slices"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Owners tells who wrote the fields of a live object, from its managedFields.
type Owners struct {
	live    map[string]any
	entries []managedEntry
}

// managedEntry is one item of managedFields. A manager has one for each way in which it has written.
type managedEntry struct {
	manager string
	fields  *managed.Set
}

// OwnersOf returns the owners of the object's fields.
func OwnersOf(live map[string]any) Owners {
	owners := Owners{live: live}
	for _, entry := range fieldpath.Get[[]any](live, "metadata", "managedFields") {
		fields := managed.NewSet()
		// The server stores no entry that it cannot read with this same code.
		if fields.FromJSON(bytes.NewReader(encode(fieldpath.Get[map[string]any](entry, "fieldsV1")))) == nil {
			owners.entries = append(owners.entries, managedEntry{manager: fieldpath.Get[string](entry, "manager"), fields: fields})
		}
	}
	return owners
}

// Of returns the managers that own the field, a part of it, or the atomic list or map that holds it.
func (o Owners) Of(path fieldpath.Path) []string { return o.atDepth(path, 0) }

// Closest is Of without those that own only what holds the field, if another owns the field itself. A map whose keys have
// all passed to others looks in managedFields like an atomic one, so only this tells who has set a value.
func (o Owners) Closest(path fieldpath.Path) []string {
	deepest := 0
	for _, entry := range o.entries {
		deepest = max(deepest, o.depth(entry.fields, path))
	}
	return o.atDepth(path, deepest)
}

func (o Owners) atDepth(path fieldpath.Path, least int) []string {
	var managers []string
	for _, entry := range o.entries {
		if o.depth(entry.fields, path) >= least {
			managers = append(managers, entry.manager)
		}
	}
	slices.Sort(managers)
	return slices.Compact(managers)
}

// depth returns how many steps of the path lead to what the set owns, or -1 if it owns nothing on the path.
func (o Owners) depth(fields *managed.Set, path fieldpath.Path) int {
	for i, step := range path {
		element := managed.FieldNameElement(step.Key)
		if step.InList {
			element = itemElement(fields, path[:i+1].Get(o.live))
		}
		below, hasParts := fields.Children.Get(element)
		switch {
		case hasParts:
			fields = below
		case fields.Members.Has(element):
			return i + 1
		default:
			return -1
		}
	}
	return len(path)
}

// itemElement returns the name that a list's set has for an item: its key fields, or else its value.
// Only the set tells which fields are the keys.
func itemElement(list *managed.Set, item any) managed.PathElement {
	for _, element := range slices.AppendSeq(slices.Collect(list.Children.All()), list.Members.All()) {
		if element.Key != nil && hasKey(item, *element.Key) {
			return element
		}
	}
	return managed.ValueElement(value.NewValueInterface(item))
}

func hasKey(item any, key value.FieldList) bool {
	return !slices.ContainsFunc(key, func(field value.Field) bool {
		return !value.Equals(field.Value, value.NewValueInterface(fieldpath.Get[any](item, field.Name)))
	})
}
