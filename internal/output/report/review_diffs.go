package report

import (
	"cmp"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
)

// repeatedHunks finds those that stand in many places. Each has the object that has shown it, once one has.
func repeatedHunks(all []*entry) map[string]*entry {
	repeated, counts := map[string]*entry{}, map[string]int{}
	for _, e := range all {
		for _, h := range e.hunks {
			key := e.changesIn(h)
			if counts[key]++; e.verb == verbModify && counts[key] >= digest.ManyObjects {
				repeated[key] = nil
			}
		}
	}
	return repeated
}

func (r review) diff(v voice, e *entry, repeated map[string]*entry) {
	r.WriteString("\n" + r.paint(e.style().color, e.title(v)) + "\n")
	switch {
	case e.Suppressed || e.emptied:
		r.WriteString("  Its content is suppressed.\n")
	case len(e.hunks) == 0 && e.Kind == crdKind && e.verb != verbModify:
		r.WriteString(r.paint(faint, "  For its text see "+elsewhere) + "\n")
	}
	var words map[int][]span
	if r.Words {
		words = changedWords(e.lines)
	}
	var told []string
	times := map[string]int{}
	for _, h := range e.hunks {
		key := e.changesIn(h)
		first, isRepeated := repeated[key]
		if first != nil {
			where := oneLine(cmp.Or(e.placeOf(h), "…")) + " @@ the same as above"
			if first != e {
				where += ", in " + v.object(first.Object)
			}
			if times[where]++; times[where] == 1 {
				told = append(told, where)
			}
			continue
		}
		if isRepeated {
			repeated[key] = e
		}
		r.hunk(e, h, words)
	}
	for _, where := range told {
		if times[where] > 1 {
			where += " (" + count(times[where], "time") + ")"
		}
		r.WriteString(r.paint(faint, "@@ "+where) + "\n")
	}
}

func (r review) hunk(e *entry, h hunk, words map[int][]span) {
	if h.start > 0 {
		r.WriteString(r.paint(faint, "@@ "+oneLine(cmp.Or(e.placeOf(h), "…"))+" @@") + "\n")
	}
	for i := h.start; i < h.end; i++ {
		line := e.lines[i]
		text := oneLine(clip(line.Text, maxLine))
		if len(line.Text) <= maxLine {
			text = highlight(text, words[i])
		}
		if !e.isBlank(i) {
			r.WriteString(r.paint(colorOf(line.Op), string(line.Op)+" "+text) + "\n")
		}
	}
}
