package report

import (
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

// shownDiffs returns the entries that have something to show, with their hunks.
func shownDiffs(changes []digest.Change, options Options) []*entry {
	all := slices.DeleteFunc(reviewed(changes), func(e *entry) bool { return e.verb == verbOrphan })
	compare(all, options, true)
	for _, e := range all {
		e.cutHunks(options)
	}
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
func (e *entry) title(v voice) string { return e.titleFor(v, v.object(e.Object)) }

func (e *entry) titleFor(v voice, objects string) string {
	text := string(e.Action) + " " + objects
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

// changesIn spells what a hunk changes and where, without its context. An image needs no place.
func (e *entry) changesIn(h hunk, places []*place) (text string, onlyImages bool) {
	var placed, images []string
	for i := h.start; i < h.end; i++ {
		line := e.lines[i]
		if line.Op == diff.Same {
			continue
		}
		placed = append(placed, places[i].identity(), string(line.Op)+line.Text)
		if image, isImage := strings.CutPrefix(strings.TrimLeft(line.Text, " -"), "image: "); isImage {
			images = append(images, string(line.Op)+strings.Trim(image, `"' `))
		}
	}
	if 2*len(images) == len(placed) {
		return strings.Join(distinct(images), "\n"), true
	}
	return strings.Join(placed, "\n"), false
}

// shownPart returns the hunk, or only its changes.
func (e *entry) shownPart(h hunk, withoutContext bool) hunk {
	for withoutContext && e.lines[h.start].Op == diff.Same {
		h.start++
	}
	for withoutContext && e.lines[h.end-1].Op == diff.Same {
		h.end--
	}
	return h
}

// firstChange returns the position of a hunk's first line that differs.
func (e *entry) firstChange(h hunk) int {
	return h.start + max(0, slices.IndexFunc(e.lines[h.start:h.end], func(line diff.Line) bool { return line.Op != diff.Same }))
}
