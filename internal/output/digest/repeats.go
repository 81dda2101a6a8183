package digest

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// ManyObjects is how many objects must share a change for it to be told once.
const ManyObjects = 3

// Repeat is one field's change, and the many objects that have it.
type Repeat struct {
	FieldChange
	Objects []plan.Object
}

// FieldChange is a change of one plain value. Before is nil for a field that comes, and After for one that goes.
type FieldChange struct {
	Place Place
	// Name is the key of a label or an annotation, and the path of any other field.
	Name          string
	Before, After any
}

// Place tells labels and annotations from other fields. They count as the same at any depth, as in a pod's template.
type Place string

// The places.
const (
	Label      Place = "label"
	Annotation Place = "annotation"
	Field      Place = "field"
)

func findRepeats(changes []Change) []Repeat {
	var all []Repeat
	positions := map[FieldChange]int{}
	for _, change := range changes {
		if !change.canRepeat() {
			continue
		}
		counted := map[FieldChange]bool{}
		for _, difference := range fieldpath.Compare(change.Before, change.After) {
			field, ok := fieldChangeAt(difference.Path, difference.Before, difference.After)
			if !ok || counted[field] {
				continue
			}
			counted[field] = true
			if _, seen := positions[field]; !seen {
				positions[field] = len(all)
				all = append(all, Repeat{FieldChange: field})
			}
			same := &all[positions[field]]
			same.Objects = append(same.Objects, change.Object)
		}
	}
	repeats := slices.DeleteFunc(all, func(repeat Repeat) bool { return len(repeat.Objects) < ManyObjects })
	slices.SortStableFunc(repeats, func(a, b Repeat) int { return len(b.Objects) - len(a.Objects) })
	return repeats
}

func (c *Change) canRepeat() bool { return c.Type == Modified && c.Before != nil }

// fieldChangeAt returns false for what is more than one value, and for a field other than a label, an annotation or the
// namespace that comes or goes, which says little without its surroundings.
func fieldChangeAt(path fieldpath.Path, before, after any) (FieldChange, bool) {
	if isCollection(before) || isCollection(after) {
		return FieldChange{}, false
	}
	isNestedKey := len(path) >= 2 && !path[len(path)-1].InList
	// Images have a list of their own.
	if !isNestedKey || before == after || path[len(path)-1].Key == "image" {
		return FieldChange{}, false
	}
	key := path[len(path)-1].Key
	switch path[len(path)-2].Key {
	case "labels":
		return FieldChange{Place: Label, Name: key, Before: before, After: after}, true
	case "annotations":
		return FieldChange{Place: Annotation, Name: key, Before: before, After: after}, true
	}
	field, hasBothSides := FieldChange{Place: Field, Name: path.String(), Before: before, After: after}, before != nil && after != nil
	return field, hasBothSides || field.Name == "metadata.namespace"
}

func isCollection(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}
