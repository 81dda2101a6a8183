package report

import "cmp"

func (r review) diff(c chapter, e sharedDiff) {
	r.WriteString("\n" + r.paint(e.style().color, e.title(c, c.voice)) + "\n")
	if others := e.others(c.voice); others != "" {
		r.wrapped("  ", others)
	}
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
	places := placesOf(e.lines)
	for _, h := range e.hunks {
		// An image that many objects share stands in another place in each.
		if h.start > 0 && (!e.onlyImages || len(e.objects) == 1) {
			r.WriteString(r.paint(faint, "@@ "+oneLine(cmp.Or(clip(places[e.firstChange(h)].keys(), maxInline), "…"))+" @@") + "\n")
		}
		r.hunk(e.entry, h, words)
	}
}

func (r review) hunk(e *entry, h hunk, words map[int][]span) {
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
