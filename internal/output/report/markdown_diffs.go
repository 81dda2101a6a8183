package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

const (
	// A diff that must shrink is cut to about this size, so that one large object crowds out no other.
	shortDiff = 3000
	maxLine   = 500
	// With no more lines than this, the diffs of a comment are not folded.
	mostUnfolded = 30
)

// fewLines reports whether all diffs together are so short that they are best read at once. Those of images do not count,
// as their list has told them.
func fewLines(chapters []chapter) bool {
	lines := 0
	for _, c := range chapters {
		for _, d := range c.diffs {
			if !d.onlyImages {
				d.show(func(int) { lines++ }, func() { lines++ })
			}
		}
	}
	return lines <= mostUnfolded
}

func markdownDiffs(c *comment, parent *section, ch chapter, unfolds bool) {
	in := &section{parent: parent, text: "\n**Diffs**\n"}
	inSummary := ch.voice
	inSummary.code = codeTag
	for _, e := range ch.diffs {
		var lines []string
		e.show(func(i int) {
			lines = append(lines, string(e.lines[i].Op)+" "+oneLine(clip(e.lines[i].Text, maxLine))+"\n")
		}, func() { lines = append(lines, "@@ … @@\n") })
		title, others := e.title(ch, inSummary), e.others(ch.voice)
		if others != "" {
			others = "\n" + others + "\n"
		}
		folded := func(lines []string, which, after string) string {
			if e.Suppressed || e.emptied {
				return details(title, "Its content is suppressed.\n")
			}
			block := details(title+which, fenced("diff", strings.Join(lines, ""), "")+after+others)
			if unfolds && !e.onlyImages {
				return strings.Replace(block, "<details>", "<details open>", 1)
			}
			return block
		}
		rank, noun := e.importance()
		p := c.add(in, rank, noun, folded(lines, "", ""))
		if start := chunks(lines, shortDiff)[0]; len(lines)-len(start) > 5 {
			p.short, p.shortened = folded(start, "", "\n"+count(len(lines)-len(start), "more line")+" left out.\n"), "diff ending"
		}
		p.split = func(size int) (texts []string) {
			pieces := chunks(lines, size-len(folded(nil, "", "")))
			for i, piece := range pieces {
				texts = append(texts, folded(piece, fmt.Sprintf(", %d of %d", i+1, len(pieces)), ""))
			}
			return texts
		}
	}
}

// schemaDiffs returns the text that the summaries of a release's CRDs stand for.
func schemaDiffs(release plan.Release, options Options) []*entry {
	all := shownDiffs(digest.Schemas(release, options.Suppress), options)
	for _, e := range all {
		e.onlySchema = true
	}
	return all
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
	case e.onlySchema:
		return rankSummarised, "CRD schema diff"
	case e.Kind == crdKind && e.verb != verbModify:
		return rankDefinition, "CRD diff"
	case slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"}, e.Kind):
		return rankWorkload, "workload diff"
	case e.verb == verbAdd || e.verb == verbRemove:
		return rankWholeObject, "added or removed object"
	}
	return rankChange, "other diff"
}
