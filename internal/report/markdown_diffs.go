package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	// A diff that must shrink is cut to about this size, so that one large object crowds out no other.
	shortDiff = 3000
	maxLine   = 500
)

func markdownDiffs(c *comment, parent *section, all []*entry, options Options) {
	all = slices.DeleteFunc(all, func(e *entry) bool { return e.verb == verbOrphan })
	compare(all, options, true)
	slices.SortStableFunc(all, func(a, b *entry) int {
		first, _ := a.importance()
		second, _ := b.importance()
		return cmp.Compare(first, second)
	})
	in := &section{parent: parent, text: "\n**Diffs**\n"}
	for _, e := range all {
		var lines []string
		e.hunks(options, func(i int) {
			if i < 0 {
				lines = append(lines, "@@ … @@\n")
			} else {
				lines = append(lines, string(e.lines[i].Op)+" "+oneLine(clip(e.lines[i].Text, maxLine))+"\n")
			}
		})
		details := func(lines []string, which, after string) string {
			body := fenced("diff", strings.Join(lines, ""), "")
			if e.Suppressed || e.emptied {
				body = "Its content is suppressed.\n"
			}
			return "\n<details><summary>" + e.title(codeTag) + which + "</summary>\n\n" + body + after + "\n</details>\n"
		}
		rank, noun := e.importance()
		p := c.add(in, rank, noun, details(lines, "", ""))
		if start := chunks(lines, shortDiff)[0]; len(lines)-len(start) > 5 {
			p.short = details(start, "", "\n"+count(len(lines)-len(start), "more line")+" left out.\n")
		}
		p.split = func(size int) (texts []string) {
			pieces := chunks(lines, size-len(details(nil, "", "")))
			for i, piece := range pieces {
				texts = append(texts, details(piece, fmt.Sprintf(", %d of %d", i+1, len(pieces)), ""))
			}
			return texts
		}
	}
}

// chunks cuts the lines into at least one run, each of one line or of at most size bytes.
func chunks(lines []string, size int) [][]string {
	var runs [][]string
	start, used := 0, 0
	for i, line := range lines {
		if used += len(line); used > size && i > start {
			runs, start, used = append(runs, lines[start:i]), i, len(line)
		}
	}
	return append(runs, lines[start:])
}

func (e *entry) importance() (rank, string) {
	switch {
	case e.Kind == "CustomResourceDefinition":
		return rankDefinition, "CRD diff"
	case slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"}, e.Kind):
		return rankWorkload, "workload diff"
	case e.verb == verbAdd || e.verb == verbRemove:
		return rankWholeObject, "added or removed object"
	}
	return rankChange, "other diff"
}
