package report

import (
	"bytes"
	_ "embed"
	"html/template"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

//go:embed page.html
var pageTemplate string

type page struct {
	Verdict, Summary string
	Releases         []pageRelease
}

type pageRelease struct {
	Name, Versions, Summary, Error string
	Status                         plan.Status
	Findings                       []plan.Finding
	Hooks                          []plan.Hook
	Objects                        []pageObject
}

type pageObject struct {
	ID                 int
	Action             plan.Action
	Kind, Name, Title  string
	Suppressed, Folded bool
	Diff               template.HTML
}

func writeHTML(out *bytes.Buffer, p plan.Plan, options Options) error {
	data := page{Verdict: verdict(p.Status()), Summary: capital(tallyOf(p.Releases...).String())}
	objects := 0
	for _, release := range p.Releases {
		shown := pageRelease{
			Name: qualifiedName(p, release), Versions: versions(release, oneLine), Summary: tallyOf(release).String(),
			Error: release.Error, Status: release.Status, Findings: release.Findings, Hooks: release.Hooks,
		}
		all := reviewed(digest.Changes(release, options.Suppress))
		compare(all, options, true)
		for _, e := range all {
			objects++
			shown.Objects = append(shown.Objects, pageObject{
				ID: objects, Action: e.Action, Kind: e.Kind, Name: e.Name, Title: e.title(oneLine),
				Suppressed: e.Suppressed || e.emptied, Folded: e.Kind == "CustomResourceDefinition", Diff: htmlLines(e, options.of(release)),
			})
		}
		data.Releases = append(data.Releases, shown)
	}
	parsed, err := template.New("page").Funcs(template.FuncMap{"printable": Printable}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return parsed.Execute(out, data)
}

// htmlLines writes the markup itself, as a template takes seconds for the lines of large CRDs.
func htmlLines(e *entry, options Options) template.HTML {
	var markup strings.Builder
	words := changedWords(e.lines)
	tags := map[diff.Op]string{diff.Same: "div", diff.Removed: "del", diff.Added: "ins"}
	e.hunks(options, func(i int) {
		if i < 0 {
			markup.WriteString("<hr>")
			return
		}
		line, spans := e.lines[i], words[i]
		if spans == nil {
			spans = []span{{Text: oneLine(line.Text)}}
		}
		markup.WriteString("<" + tags[line.Op] + ">" + string(line.Op) + " ")
		for _, s := range spans {
			if text := template.HTMLEscapeString(s.Text); s.Changed {
				markup.WriteString("<mark>" + text + "</mark>")
			} else {
				markup.WriteString(text)
			}
		}
		markup.WriteString("</" + tags[line.Op] + ">")
	})
	return template.HTML(markup.String()) //nolint:gosec // All text in it was escaped above.
}
