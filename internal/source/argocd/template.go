package argocd

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
)

// parameters are what a generator gives for one Application: nested for Go templates, and else flat texts.
type parameters = map[string]any

// renderer fills in one of the two kinds of templates.
type renderer struct {
	// base is nil for the old kind, in which {{name}} is all there is.
	base   *template.Template
	parsed map[string]*template.Template
	// strict is the same renderer, but fails on a key that is missing.
	strict *renderer
}

func newRenderer(goTemplate bool, options []string) (*renderer, error) {
	if !goTemplate {
		r := &renderer{}
		r.strict = r
		return r, nil
	}
	for _, option := range options {
		if !slices.Contains([]string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}, option) {
			return nil, fmt.Errorf("goTemplateOptions has %q, which is no option of Go's templates", option)
		}
	}
	with := func(options ...string) *renderer {
		return &renderer{base: template.New("template").Funcs(functions()).Option(options...), parsed: map[string]*template.Template{}}
	}
	r := with(options...)
	r.strict = with("missingkey=error")
	return r, nil
}

func (r *renderer) isGo() bool { return r.base != nil }

func (r *renderer) text(text string, p parameters) (string, error) {
	switch {
	case !strings.Contains(text, "{{"):
		return text, nil
	case !r.isGo():
		return substituted(text, p)
	}
	if r.parsed[text] == nil {
		parsed, err := template.Must(r.base.Clone()).Parse(text)
		if err != nil {
			return "", err
		}
		r.parsed[text] = parsed
	}
	var result boundedText
	err := r.parsed[text].Execute(&result, p)
	return result.text.String(), err
}

// substituted leaves a tag as it is if no text has its name. One that is not closed is an error only beside a whole one.
func substituted(text string, p parameters) (string, error) {
	hasTag := slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		_, rest, _ := strings.Cut(line, "{{")
		return strings.Contains(rest, "}}")
	})
	var result strings.Builder
	for hasTag && strings.Contains(text, "{{") {
		before, rest, _ := strings.Cut(text, "{{")
		tag, after, isClosed := strings.Cut(rest, "}}")
		if !isClosed {
			return "", errors.New("a template opens a tag with {{ and does not close it")
		}
		name := strings.TrimSpace(tag)
		value, found := p[name].(string)
		if !found || name == "" {
			value = "{{" + tag + "}}"
		}
		if result.WriteString(before + value); result.Len() > maxTextBytes {
			return "", errTooLong
		}
		text = after
	}
	return result.String() + text, nil
}

// rendered returns a copy with each key and text filled in. As in Argo CD, a key whose value is null is lost.
func (r *renderer) rendered(fields map[string]any, p parameters) (map[string]any, error) {
	result := make(map[string]any, len(fields))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if fields[key] == nil {
			continue
		}
		name, err := r.text(key, p)
		if err == nil {
			result[name], err = r.value(fields[key], p)
		}
		if err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (r *renderer) value(value any, p parameters) (_ any, err error) {
	switch value := value.(type) {
	case string:
		return r.text(value, p)
	case map[string]any:
		return r.rendered(value, p)
	case []any:
		items := make([]any, len(value))
		for i := 0; err == nil && i < len(value); i++ {
			items[i], err = r.value(value[i], p)
		}
		return items, err
	}
	return value, nil
}

// No object of Kubernetes is larger.
const maxTextBytes = 3 << 19

var errTooLong = errors.New("a template makes more text than an Application can hold")

type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > maxTextBytes {
		return 0, errTooLong
	}
	return b.text.Write(data)
}
