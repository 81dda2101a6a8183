package report

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/digest"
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
	digests := make([]digest.Digest, len(p.Releases))
	for i, release := range p.Releases {
		digests[i] = digest.Of(release, options.Suppress)
	}
	markdownFindings(c, p, digests)
	markdownCounts(c, p)
	for i, release := range p.Releases {
		var in *section
		if len(p.Releases) > 1 {
			in = &section{text: "\n### " + code(qualifiedName(p, release)) + "\n"}
		}
		markdownHighlights(c, in, digests[i])
		markdownRepeats(c, in, digests[i])
		markdownDiffs(c, in, reviewed(digests[i].Changes), options.of(release))
	}
	return c
}

func markdownHead(p plan.Plan, options Options) string {
	summary := capital(tallyOf(p.Releases...).String()) + "."
	if p.Status() == plan.Failed {
		summary = "**The run failed**, so this is not the whole plan. " + summary
	}
	if options.Commit != "" {
		summary += " Planned at commit " + code(clip(options.Commit, maxCommit)) + "."
	}
	subject := count(len(p.Releases), "release")
	if len(p.Releases) == 1 {
		subject = strings.TrimSuffix(code(releaseName(p.Releases[0]))+", "+versions(p.Releases[0], code), ", ")
	}
	head := func(subject string) string {
		return fmt.Sprintf("%s\n## %s: %s\n\n%s\n", Marker(options.Marker, 1), verdict(p.Status()), subject, summary)
	}
	if text := head(subject); len(text)+omissionRoom <= options.MaxSize {
		return text
	}
	return head(count(len(p.Releases), "release"))
}

func markdownCounts(c *comment, p plan.Plan) {
	table := &section{text: "\n| Release | Chart | Status | Add | Change | Remove | Adopt | Orphan |\n| --- | --- | --- | --: | --: | --: | --: | --: |\n"}
	for _, release := range p.Releases {
		cells, t := []string{cell(qualifiedName(p, release)), versions(release, cell), string(release.Status)}, tallyOf(release)
		for _, action := range actions() {
			cells = append(cells, strconv.Itoa(t.actions[action]))
		}
		rank := rankCounts
		if release.Status == plan.Unchanged {
			rank = rankRemoval
		}
		c.add(table, rank, "table row", "| "+strings.Join(cells, " | ")+" |\n")
	}
}
