package report

import (
	"bytes"
	_ "embed"
	"html/template"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

//go:embed page.html
var pageTemplate string

// page is what page.html shows. Its markup was made by htmlVoice, which escapes all text.
type page struct {
	Status           plan.Status
	Title, Verdict   string
	Subject, Summary template.HTML
	Errors           []pageError
	Findings, Notes  []pageFinding
	// NotNew is the line above the findings that the old side has too.
	NotNew   template.HTML
	Existing []pageFinding
	// Overview has a line for the releases that fare alike.
	Overview []template.HTML
	Chapters []pageChapter
	Releases []pageRelease
}

type pageError struct{ Release, Text string }

type pageFinding struct {
	digest.FindingKind
	Subjects []template.HTML
	Fix      string
	// Fold is the title above the subjects, where they are many.
	Fold     string
	FoldsFix bool
}

type pageChapter struct {
	Title, Names template.HTML
	Topics       []pageTopic
}

type pageTopic struct {
	Title, More   string
	Lines, Folded []template.HTML
}

type pageRelease struct {
	Name    string
	Status  plan.Status
	Objects []pageObject
}

type pageObject struct {
	ID                 int
	Action             plan.Action
	Kind, Name, Title  string
	Suppressed, Folded bool
	Diff               template.HTML
}

func writeHTML(out *bytes.Buffer, p plan.Plan, options Options) error {
	data, told := pageDigest(p, options)
	objects := 0
	for _, release := range p.Releases {
		shown := pageRelease{Name: qualifiedName(p, release), Status: release.Status}
		all := reviewed(digest.Changes(release, options.Suppress))
		compare(all, options, true)
		for _, e := range all {
			objects++
			e.cutHunks(options.of(release))
			shown.Objects = append(shown.Objects, pageObject{
				ID: objects, Action: e.Action, Kind: e.Kind, Name: e.Name, Title: e.title(voice{code: oneLine}),
				Suppressed: e.Suppressed || e.emptied, Folded: e.Kind == crdKind || told[pageKey{shown.Name, e.Object}], Diff: htmlLines(e),
			})
		}
		if len(all) > 0 {
			data.Releases = append(data.Releases, shown)
		}
	}
	parsed, err := template.New("page").Funcs(template.FuncMap{"printable": Printable}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return parsed.Execute(out, data)
}

func markup(escaped string) template.HTML {
	return template.HTML(escaped) //nolint:gosec // Its callers have escaped all text in it.
}

func markups(lines []string) []template.HTML {
	all := make([]template.HTML, len(lines))
	for i, line := range lines {
		all[i] = markup(line)
	}
	return all
}

// htmlLines writes the markup itself, as a template takes seconds for the lines of large CRDs.
func htmlLines(e *entry) template.HTML {
	var lines strings.Builder
	words := changedWords(e.lines)
	tags := map[diff.Op]string{diff.Same: "div", diff.Removed: "del", diff.Added: "ins"}
	e.show(func(i int) {
		line, spans := e.lines[i], words[i]
		if spans == nil {
			spans = []span{{Text: oneLine(line.Text)}}
		}
		lines.WriteString("<" + tags[line.Op] + ">" + string(line.Op) + " ")
		for _, s := range spans {
			if text := template.HTMLEscapeString(s.Text); s.Changed {
				lines.WriteString("<mark>" + text + "</mark>")
			} else {
				lines.WriteString(text)
			}
		}
		lines.WriteString("</" + tags[line.Op] + ">")
	}, func() { lines.WriteString("<hr>") })
	return markup(lines.String())
}
