package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

const (
	defaultContext = 3
	crdKind        = "CustomResourceDefinition"
)

// hunk is a range of an entry's lines: changes that are close together, and their context.
type hunk struct{ start, end int }

// shownDiffs returns the entries that have something to show, with their hunks, the most important first.
func shownDiffs(changes []digest.Change, options Options) []*entry {
	all := slices.DeleteFunc(reviewed(changes), func(e *entry) bool { return e.verb == verbOrphan })
	compare(all, options, true)
	for _, e := range all {
		e.cutHunks(options)
	}
	slices.SortStableFunc(all, func(a, b *entry) int {
		first, _ := a.importance()
		second, _ := b.importance()
		return cmp.Compare(first, second)
	})
	return all
}

// reviewed makes the entries of the formats that a reviewer reads.
func reviewed(changes []digest.Change) []*entry {
	all := make([]*entry, len(changes))
	for i, change := range changes {
		all[i] = &entry{Change: change.Change, verb: verbOf(change)}
	}
	return all
}

func verbOf(change digest.Change) verb {
	switch {
	case change.Action == plan.Orphan:
		return verbOrphan
	case change.Type == digest.Renamed:
		return verbRename
	case change.Type == digest.Removed:
		return verbRemove
	case change.Type == digest.Added:
		return verbAdd
	}
	return verbModify
}

// title reads "change" or "remove", and then the object.
func (e *entry) title(v voice) string {
	text := string(e.Action) + " " + v.object(e.Object)
	if e.RenamedTo != nil && *e.RenamedTo != e.Object {
		text += " and add " + v.object(*e.RenamedTo)
	}
	if e.Hook {
		text += " (hook)"
	}
	if e.Cause != "" {
		text += ", by " + causeOf(e.Cause)
	}
	return text
}

func (e *entry) cutHunks(options Options) {
	context := options.Context
	if context < 0 {
		context = defaultContext
	}
	shown := visible(e.lines, context)
	for i := range shown {
		if !shown[i] {
			continue
		}
		if i == 0 || !shown[i-1] {
			e.hunks = append(e.hunks, hunk{start: i})
		}
		e.hunks[len(e.hunks)-1].end = i + 1
	}
}

// isBlank is for helm-diff's empty line for an absent side, and the one that ends a text, which say nothing.
func (e *entry) isBlank(i int) bool {
	line := e.lines[i]
	ofAbsentSide := line.Op == diff.Removed && e.BeforeText == ""
	ofAbsentSide = ofAbsentSide || line.Op == diff.Added && e.AfterText == ""
	return line.Text == "" && (ofAbsentSide || i == len(e.lines)-1)
}

// show calls line for each line that a reviewer sees, and gap between hunks.
func (e *entry) show(line func(position int), gap func()) {
	for n, h := range e.hunks {
		if n > 0 {
			gap()
		}
		for i := h.start; i < h.end; i++ {
			if !e.isBlank(i) {
				line(i)
			}
		}
	}
}

// changesIn spells where a hunk is and what it changes, without its context.
func (e *entry) changesIn(h hunk) string {
	text := []string{e.placeOf(h)}
	for _, line := range e.lines[h.start:h.end] {
		if line.Op != diff.Same {
			text = append(text, string(line.Op)+line.Text)
		}
	}
	return strings.Join(text, "\n")
}

// placeOf reads off the indentation which keys lead to a hunk's first change, as in "spec.template.spec.volumes".
func (e *entry) placeOf(h hunk) string {
	first := h.start + max(0, slices.IndexFunc(e.lines[h.start:h.end], func(line diff.Line) bool { return line.Op != diff.Same }))
	// The dash of a list's item may stand right below the list's key.
	indentOf := func(text string) int { return len(text) - len(strings.TrimLeft(text, " -")) }
	var keys []string
	indent := indentOf(e.lines[first].Text)
	for i := first - 1; i >= 0 && indent > 0; i-- {
		text := e.lines[i].Text
		key, value, isKey := strings.Cut(strings.TrimSpace(text[indentOf(text):])+" ", ": ")
		opens := isKey && strings.Trim(value, "|>+- ") == "" && !strings.HasPrefix(key, "#")
		if opens && indentOf(text) < indent {
			keys, indent = append(keys, key), indentOf(text)
		}
	}
	slices.Reverse(keys)
	return clip(strings.Join(keys, "."), maxInline)
}
