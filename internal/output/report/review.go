package report

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// elsewhere is where a reader of the review finds what it leaves out.
const elsewhere = "--output html"

// oneScreen is the lines that a small terminal shows beside the summary and the prompt.
const oneScreen = 21

// review writes the digest for a terminal, and then the diffs.
type review struct {
	*bytes.Buffer
	Options
	plan plan.Plan
}

func writeReview(out *bytes.Buffer, p plan.Plan, options Options) error {
	r := review{Buffer: out, Options: options, plan: p}
	n := narration{voice: options.terminalVoice(), omitsNamespace: true, diffs: func(release plan.Release, d digest.Digest) []*entry {
		return shownDiffs(withoutWholeCRDs(d.Changes), options.of(release))
	}}
	s := n.tell(p, options)
	r.verdict(n.voice)
	start := out.Len()
	r.findings(n.voice, plan.Blocker, plan.Warning)
	r.digest(n.voice, s)
	r.notes(n.voice)
	r.diffs(s)
	if !options.Terminal || bytes.Count(out.Bytes(), []byte("\n")) <= oneScreen {
		return nil
	}
	// What is printed last is what stays on the screen, so there the worst comes last.
	out.Truncate(start)
	r.digest(n.voice, s)
	r.diffs(s)
	r.notes(n.voice)
	r.findings(n.voice, plan.Warning)
	r.findings(n.voice, plan.Blocker)
	r.WriteString("\n")
	r.verdict(n.voice)
	return nil
}

func (r review) digest(v voice, s story) {
	if overview := v.overview(r.plan, s); len(overview) > 0 {
		r.topics([]listing{{title: "Releases", lines: overview}})
	}
	for _, c := range s.chapters {
		if title, names := c.heading(v); len(r.plan.Releases) > 1 && len(c.topics) > 0 {
			if r.heading(title); names != "" {
				r.wrapped("", names)
			}
		}
		r.topics(c.topics)
	}
}

func (r review) notes(v voice) {
	r.findings(v, plan.Note)
	if line := v.notNew(r.plan.Releases); line != "" {
		r.WriteString("\n")
		r.wrapped("", line+"; see "+elsewhere+".")
	}
}

func (r review) diffs(s story) {
	for _, c := range s.chapters {
		if title, _ := c.heading(c.voice); len(r.plan.Releases) > 1 && len(c.diffs) > 0 {
			r.heading("Diffs of " + title)
		}
		for _, d := range c.diffs {
			r.diff(c, d)
		}
	}
}

// withoutWholeCRDs leaves out the thousands of lines of a CRD that comes or goes.
func withoutWholeCRDs(changes []digest.Change) []digest.Change {
	changes = slices.Clone(changes)
	for i, change := range changes {
		if isWhole := change.Type == digest.Added || change.Type == digest.Removed; isWhole && change.Kind == crdKind {
			changes[i].BeforeText, changes[i].AfterText = "", ""
		}
	}
	return changes
}

func (r review) verdict(v voice) {
	color := map[plan.Status]string{plan.Unchanged: green, plan.Changed: yellow, plan.Blocked: red, plan.Failed: red}[r.plan.Status()]
	r.wrapped("", r.paint(color, verdictWords(r.plan.Status()))+": "+v.planSubject(r.plan)+v.impact(r.plan))
	for _, sentence := range append([]string{v.planSummary(r.plan)}, v.preface(r.plan)...) {
		r.wrapped("", sentence)
	}
}

func (r review) heading(title string) { r.WriteString("\n" + r.paint(bold, "== "+title+" ==") + "\n") }

func (r review) topics(topics []listing) {
	if len(topics) > 0 {
		r.WriteString("\n")
	}
	for _, t := range topics {
		lines := slices.Clip(t.lines)
		if len(t.folded) > 0 && !t.quiet {
			lines = append(lines, r.paint(faint, t.foldTitle+"; see "+elsewhere))
		}
		if len(lines) > 0 {
			r.WriteString(r.paint(bold, t.title) + "\n")
		}
		for _, line := range lines {
			r.wrapped("  ", line)
		}
	}
}

// wrapped breaks a sentence between words at the terminal's width, and indents what follows the first line.
func (r review) wrapped(indent, text string) {
	const hanging = "  "
	r.WriteString(indent)
	column := len(indent)
	for i, word := range strings.Split(text, " ") {
		width := shownWidth(word)
		switch {
		case i == 0:
		case r.Width > 0 && column+1+width > r.Width:
			r.WriteString("\n" + indent + hanging)
			column = len(indent + hanging)
		default:
			r.WriteString(" ")
			column++
		}
		r.WriteString(word)
		column += width
	}
	r.WriteString("\n")
}

// shownWidth counts the characters outside our own escape sequences.
func shownWidth(text string) int {
	plain, rest, painted := strings.Cut(text, "\x1b")
	if !painted {
		return utf8.RuneCountInString(plain)
	}
	_, rest, _ = strings.Cut(rest, "m")
	return utf8.RuneCountInString(plain) + shownWidth(rest)
}
