package report

import (
	"bytes"
	"fmt"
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
	markdownCounts(c, p)
	chapters := n.chapters(p, options)
	if !several && len(chapters) == 1 {
		markdownTopics(c, nil, chapters[0].topics)
		chapters[0].topics = nil
	}
	markdownFindings(c, p, findings, plan.Note)
	for _, ch := range chapters {
		var in *section
		if several {
			in = &section{text: "\n### " + ch.names(p, code) + "\n"}
		}
		markdownTopics(c, in, ch.topics)
		markdownDiffs(c, in, ch)
	}
	c.leaveOutSummarised(options.MaxSize)
	return c
}

func markdownHead(p plan.Plan, options Options) string {
	summary := markdownVoice().planSummary(p)
	if options.Commit != "" {
		summary += " Planned at commit " + code(clip(options.Commit, maxCommit)) + "."
	}
	head := func(subject string) string {
		return fmt.Sprintf("%s\n## %s: %s\n\n%s\n", Marker(options.Marker, 1), verdict(p), subject, summary)
	}
	if text := head(markdownVoice().planSubject(p)); len(text)+omissionRoom <= options.MaxSize {
		return text
	}
	return head(count(len(p.Releases), "release"))
}

func markdownCounts(c *comment, p plan.Plan) {
	table := &section{text: "\n| Release | Chart | Status | Add | Change | Remove | Adopt | Orphan |\n| --- | --- | --- | --: | --: | --: | --: | --: |\n"}
	for _, release := range p.Releases {
		if release.Status == plan.Unchanged {
			continue
		}
		cells, t := []string{cell(qualifiedName(p, release)), versions(release, cell), string(release.Status)}, tallyOf(release)
		for _, action := range actions() {
			cells = append(cells, strconv.Itoa(t.actions[action]))
		}
		c.add(table, rankCounts, "table row", "| "+strings.Join(cells, " | ")+" |\n")
	}
	for _, line := range markdownVoice().quietReleases(p) {
		c.add(nil, rankFix, "count", "\n"+line+"\n")
	}
}
