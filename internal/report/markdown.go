package report

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// MinSize is the least MaxSize that holds a verdict, the counts and a word on what was left out.
const MinSize = 1000

func writeMarkdown(out *bytes.Buffer, p plan.Plan, options Options) error {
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
	out.WriteString(c.fit(options.MaxSize))
	return nil
}

// ValidMarker reports whether the name can stand in an HTML comment.
func ValidMarker(name string) bool {
	return name == "" || len(name) <= 100 && regexp.MustCompile(`^[A-Za-z0-9]+([._/-][A-Za-z0-9]+)*$`).MatchString(name)
}

func markdownHead(p plan.Plan, options Options) string {
	marker := "<!-- " + strings.TrimSuffix("helm-diff2:"+options.Marker, ":") + " -->\n"
	subject := count(len(p.Releases), "release")
	if len(p.Releases) == 1 {
		subject = strings.TrimSuffix(code(releaseName(p.Releases[0]))+", "+versions(p.Releases[0], code), ", ")
	}
	head := func(subject string) string {
		return fmt.Sprintf("%s## %s: %s\n\n%s.\n", marker, verdict(p.Status()), subject, capital(tallyOf(p.Releases...).String()))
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
