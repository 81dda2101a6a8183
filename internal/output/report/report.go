// Package report turns a plan into bytes. Each format has a file.
package report

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/helm-diff2/helm-diff2/plan"
)

// Options says how much to show, and how.
type Options struct {
	// Context is the number of unchanged lines around a change. If it is negative, helm-diff's
	// formats show all, and the others three.
	Context int
	// Color is for a terminal or its like. Words also marks the changed words within a line.
	Color, Words bool
	// Terminal says that the report goes to one, where only its end stays in view.
	Terminal bool
	// Width is that of the terminal, at which the review wraps its sentences. 0 wraps none.
	Width int
	// Suppress lists the kinds whose content is left out, and SuppressLines matches lines to leave out.
	Suppress      []string
	SuppressLines []*regexp.Regexp
	// RedactedSecrets says that no change holds the value of a Secret.
	RedactedSecrets bool
	// ExpandEmbedded shows JSON and YAML inside strings line by line in the default format too.
	ExpandEmbedded bool
	// FindRenames lets dyff look for renames of its own.
	FindRenames bool
	// Findings appends blockers and warnings to the default format.
	Findings bool
	// Headings names each release in the formats that are lists of objects.
	Headings bool
	// Template is that of the template format; nil gives the json format.
	Template *template.Template
	// MaxSize limits Markdown, in bytes. Marker tells one bot's comments from another's.
	MaxSize int
	Marker  string
	// Commit is the one that the plan was made of. Markdown names it.
	Commit string
}

// Format is one way to print a plan.
type Format struct {
	Name string
	// Fields says that the format needs each change's Before and After, not only their text.
	Fields bool
	// Shared says that the output is made to be passed on, so that secrets are masked in all objects.
	// These formats also tell why a release changes.
	Shared bool

	write func(*bytes.Buffer, plan.Plan, Options) error
}

func formats() []Format {
	return []Format{
		{Name: "diff", write: writeDiff},
		{Name: "simple", write: writeSimple},
		{Name: "json", write: writeJSON},
		{Name: "yaml", write: writeYAML},
		{Name: "structured", Fields: true, write: writeStructured},
		{Name: "template", write: writeTemplate},
		{Name: "dyff", write: writeDyff},
		{Name: "plan", Fields: true, Shared: true, write: writePlan},
		{Name: "markdown", Fields: true, Shared: true, write: writeMarkdown},
		{Name: "html", Fields: true, Shared: true, write: writeHTML},
		{Name: "review", Fields: true, Shared: true, write: writeReview},
		{Name: "unified", write: writeUnified},
	}
}

// Names returns the names of all formats.
func Names() []string {
	var names []string
	for _, format := range formats() {
		names = append(names, format.Name)
	}
	return names
}

// Named returns the format of this name.
func Named(name string) (Format, error) {
	if i := slices.Index(Names(), name); i >= 0 {
		return formats()[i], nil
	}
	return Format{}, fmt.Errorf("unknown output format %q; choose one of %s", name, strings.Join(Names(), ", "))
}

// Render returns the whole report, so that a failure leaves no part of one behind.
func (f Format) Render(p plan.Plan, options Options) ([]byte, error) {
	var out bytes.Buffer
	p, options = f.prepared(p, options)
	if err := f.write(&out, p, options); err != nil {
		return nil, fmt.Errorf("cannot make the %s report: %w", f.Name, err)
	}
	return out.Bytes(), nil
}

// prepared returns the plan and the options as this format is to see them.
func (f Format) prepared(p plan.Plan, given Options) (plan.Plan, Options) {
	options := given
	if f.Name != "plan" {
		// These name a suppressed object as it was, and leave out its content themselves.
		p, options.Suppress = withoutSolePlace(p), nil
	}
	// The formats without fields leave out lines after they have aligned them, as helm-diff does.
	if f.Fields {
		p.Releases = slices.Clone(p.Releases)
		for i, release := range p.Releases {
			p.Releases[i] = options.Suppressed(release)
		}
	}
	options.Suppress = given.suppressedKinds(p)
	return p, options
}

// of returns the options with a release's own rules over them.
func (options Options) of(release plan.Release) Options {
	if context := release.Rules.Context; context != nil {
		options.Context = *context
	}
	options.ExpandEmbedded = options.ExpandEmbedded || release.Rules.ExpandEmbedded
	return options
}
