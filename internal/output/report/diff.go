package report

import (
	"bytes"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/plan"
)

func writeDiff(out *bytes.Buffer, p plan.Plan, options Options) error {
	for _, release := range p.Releases {
		options := options.of(release)
		options.heading(out, release)
		all := entries(release, options)
		compare(all, options, options.ExpandEmbedded)
		for _, e := range all {
			out.WriteString(options.paint(e.style().color, oneLine(e.key)+" "+e.style().done) + "\n")
			if e.Suppressed && e.verb != verbOrphan {
				out.WriteString(options.paint(yellow, "+ Changes suppressed on sensitive content of type "+oneLine(e.Kind)+"\n"))
			} else {
				options.writeLines(out, e)
			}
		}
		following, _ := options.appended(release)
		options.writeFindings(out, following)
	}
	return nil
}

func (options Options) writeLines(out *bytes.Buffer, e *entry) {
	context := options.Context
	if e.verb == verbOwnership {
		context = 0
	}
	var words map[int][]span
	if options.Words {
		words = changedWords(e.lines)
	}
	shown := visible(e.lines, context)
	for i, line := range e.lines {
		text := printableLine(line.Text)
		switch {
		case !shown[i]:
			if i == 0 || shown[i-1] {
				out.WriteString("...\n")
			}
			continue
		case line.Op == diff.Removed:
			out.WriteString(options.paint(red, "- "+highlight(text, words[i])))
		case line.Op == diff.Added:
			out.WriteString(options.paint(green, "+ "+highlight(text, words[i])))
		case text != "":
			out.WriteString("  " + text)
		}
		out.WriteByte('\n')
	}
}

func highlight(text string, spans []span) string {
	if spans == nil {
		return text
	}
	var marked strings.Builder
	for _, s := range spans {
		if s.Changed {
			marked.WriteString(inverse + s.Text + notInverse)
		} else {
			marked.WriteString(s.Text)
		}
	}
	return marked.String()
}
