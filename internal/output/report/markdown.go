package report

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// MinSize is the least MaxSize that holds a verdict, the counts and a word on what was left out.
const MinSize = 1000

// The length of a SHA-256 in hex.
const maxCommit = 64

func writeMarkdown(out *bytes.Buffer, p plan.Plan, options Options) error {
	out.WriteString(markdownOf(p, options).fit(options.MaxSize))
	return nil
}

func markdownOf(p plan.Plan, options Options) *comment {
	c := &comment{head: markdownHead(p, options)}
	n := narration{voice: markdownVoice(), diffs: func(release plan.Release, d digest.Digest) []*entry {
		return append(shownDiffs(d.Changes, options.of(release)), schemaDiffs(release, options.of(release))...)
	}}
	findings, several := findingsToList(p), len(p.Releases) > 1
	findings = markdownRuleEdits(c, p, findings)
	markdownErrors(c, p)
	markdownFindings(c, p, findings, plan.Blocker)
	markdownFindings(c, p, findings, plan.Warning)
	s := n.tell(p, options)
	markdownTable(c, p, s.rows(p))
	if !several && len(s.chapters) == 1 {
		markdownTopics(c, nil, s.chapters[0].topics)
		s.chapters[0].topics = nil
	}
	markdownFindings(c, p, findings, plan.Note)
	unfolds := fewLines(s.chapters)
	for _, ch := range s.chapters {
		var in *section
		if title, names := ch.heading(ch.voice); several {
			in = &section{text: strings.TrimSuffix("\n### "+title+"\n"+names, "\n") + "\n"}
		}
		markdownTopics(c, in, ch.topics)
		markdownDiffs(c, in, ch, unfolds)
	}
	if len(s.asides) > 0 {
		c.add(nil, rankFix, "count", "\n"+strings.Join(s.asides, " ")+"\n")
	}
	if line := n.notNew(p.Releases); line != "" {
		c.add(nil, rankFix, "count", "\n"+line+"; see "+code(elsewhere)+".\n")
	}
	c.leaveOutSummarised(options.MaxSize)
	return c
}

func markdownHead(p plan.Plan, options Options) string {
	v := markdownVoice()
	summary := v.planSummary(p)
	if options.Commit != "" {
		summary += " Planned at commit " + code(clip(options.Commit, maxCommit)) + "."
	}
	head := func(subject string, sentences ...string) string {
		return fmt.Sprintf("%s\n## %s: %s%s\n\n%s\n", Marker(options.Marker, 1), verdict(p), subject, v.impact(p), strings.Join(sentences, " "))
	}
	if text := head(v.planSubject(p), append([]string{summary}, v.preface(p)...)...); len(text)+omissionRoom <= options.MaxSize {
		return text
	}
	return head(count(len(p.Releases), "release"), summary)
}

// markdownTable leaves out the columns that say the same of all releases.
func markdownTable(c *comment, p plan.Plan, rows [][]plan.Release) {
	type column struct {
		title, rule string
		cell        func([]plan.Release) string
	}
	inCell := markdownVoice()
	inCell.code = cell
	columns := []column{
		{"Release", "---", func(row []plan.Release) string { return inCell.who(p, row, mostInRow) }},
		{"Chart", "---", func(row []plan.Release) string { return chartOf(row, cell) }},
	}
	if slices.ContainsFunc(rows, func(row []plan.Release) bool { return row[0].Status != plan.Changed }) {
		columns = append(columns, column{"Status", "---", func(row []plan.Release) string { return string(row[0].Status) }})
	}
	if impactsDiffer(rows) {
		columns = append(columns, column{"Impact", "---", func(row []plan.Release) string { return cell(string(row[0].Impact)) }})
	}
	all := tallyOf(slices.Concat(rows...)...)
	for _, action := range actions() {
		if all.actions[action] > 0 {
			columns = append(columns, column{capital(string(action)), "--:", func(row []plan.Release) string { return strconv.Itoa(tallyOf(row...).actions[action]) }})
		}
	}
	line := func(text func(column) string) string { return "| " + strings.Join(each(columns, text), " | ") + " |\n" }
	table := &section{text: "\n" + line(func(c column) string { return c.title }) + line(func(c column) string { return c.rule })}
	for _, row := range rows {
		c.add(table, rankCounts, "table row", line(func(c column) string { return c.cell(row) }))
	}
}
