package digest

import (
	"reflect"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// foldRepeats takes the repeats out of the changes. It returns what is left of them, and the objects of which nothing is.
func foldRepeats(changes []Change, repeats []Repeat) (rest []Change, onlyRepeats []plan.Object) {
	if len(repeats) == 0 {
		return changes, nil
	}
	repeated := repeatSet{}
	for _, repeat := range repeats {
		repeated[repeat.FieldChange] = true
	}
	for _, change := range changes {
		if left, differs := repeated.takeOutOf(change); differs {
			rest = append(rest, left)
		} else if !change.hasSummary {
			onlyRepeats = append(onlyRepeats, change.Object)
		}
	}
	return rest, onlyRepeats
}

type repeatSet map[FieldChange]bool

// takeOutOf returns false if the change has repeats and nothing else. One without repeats keeps its texts as written.
func (s repeatSet) takeOutOf(change Change) (Change, bool) {
	if !change.canRepeat() {
		return change, true
	}
	before, beforeFolded := fieldpath.Rewrite(change.Before, change.After, s.edit)
	after, afterFolded := fieldpath.Rewrite(change.After, change.Before, func(path fieldpath.Path, after, before any) (any, fieldpath.Edit) {
		return s.edit(path, before, after)
	})
	if !beforeFolded && !afterFolded {
		return change, true
	}
	if reflect.DeepEqual(before, after) {
		return Change{}, false
	}
	return change.with(before, after), true
}

// with returns the change with other fields, and texts that are made of them.
func (c *Change) with(before, after map[string]any) Change {
	source, change := secrets.SourceLine(c.AfterText), *c
	change.Before, change.BeforeText = before, source+manifest.Format(before)
	change.After, change.AfterText = after, source+manifest.Format(after)
	return change
}

func (s repeatSet) edit(path fieldpath.Path, before, after any) (any, fieldpath.Edit) {
	if field, ok := fieldChangeAt(path, before, after); ok && s[field] {
		return nil, fieldpath.Delete
	}
	return nil, fieldpath.Descend
}
