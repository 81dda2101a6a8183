package report

import (
	"cmp"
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
		var body strings.Builder
		cut, rest := 0, 0
		e.hunks(options, func(i int) {
			if i < 0 {
				body.WriteString("@@ … @@\n")
			} else {
				body.WriteString(string(e.lines[i].Op) + " " + oneLine(clip(e.lines[i].Text, maxLine)) + "\n")
			}
			if rest++; body.Len() <= shortDiff {
				cut, rest = body.Len(), 0
			}
		})
		details := func(body, after string) string {
			if body = fenced("diff", body, ""); e.Suppressed || e.emptied {
				body = "Its content is suppressed.\n"
			}
			return "\n<details><summary>" + e.title(codeTag) + "</summary>\n\n" + body + after + "\n</details>\n"
		}
		rank, noun := e.importance()
		if p := c.add(in, rank, noun, details(body.String(), "")); rest > 5 {
			p.short = details(body.String()[:cut], "\n"+count(rest, "more line")+" left out.\n")
		}
	}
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
