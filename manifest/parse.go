package manifest

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sourcegraph/conc/iter"
	"go.yaml.in/yaml/v2"
)

// Options says how to read a stream. The zero value reads the output of `helm template`.
type Options struct {
	// Namespace is given to namespaced objects that name none.
	Namespace string
	// Scope tells whether a kind is namespaced, if it knows. Otherwise Kubernetes' own
	// cluster-scoped kinds are known, and all others count as namespaced.
	Scope func(group, kind string) (namespaced, known bool)
	// NoHooks says that Helm has already taken the hooks out, so that no annotation makes one.
	NoHooks bool
	// Valid says that Helm has already parsed the stream, so that large documents can be decoded on demand.
	Valid bool
	// Reuse holds objects of an earlier Parse. Documents with the same text are not decoded again.
	Reuse []*Object
}

// SyntaxError says that a document is no Kubernetes object.
type SyntaxError struct {
	// Document counts from 1. Source is its template, if the stream names one.
	Document int
	Source   string
	Err      error
}

func (e *SyntaxError) Error() string {
	if e.Source != "" {
		return fmt.Sprintf("YAML parse error on %s: %v", e.Source, e.Err)
	}
	return fmt.Sprintf("YAML parse error on document %d: %v", e.Document, e.Err)
}

func (e *SyntaxError) Unwrap() error { return e.Err }

// Parse returns the objects of a stream, in order, duplicates too. Lists give their items.
func Parse(stream string, options Options) ([]*Object, error) {
	known := make(map[string]*content, len(options.Reuse))
	for _, object := range options.Reuse {
		known[object.Text] = object.content
	}
	documents := split(stream)
	parsed := make([][]*Object, len(documents))
	failures := make([]error, len(documents))
	// Failures are kept by position, so that the first one is always the one reported.
	parse := func(i int, doc *document) { parsed[i], failures[i] = options.objects(*doc, known[doc.text]) }
	// Most files of a repository hold one, and a new goroutine would grow its stack for each.
	if len(documents) == 1 {
		parse(0, &documents[0])
	} else {
		iter.ForEachIdx(documents, parse)
	}
	var objects []*Object
	for i, doc := range documents {
		if failures[i] != nil {
			return nil, &SyntaxError{Document: i + 1, Source: doc.source, Err: failures[i]}
		}
		objects = append(objects, parsed[i]...)
	}
	return objects, nil
}

func (options Options) objects(doc document, decoded *content) (objects []*Object, err error) {
	if decoded == nil {
		if decoded, err = newContent(doc.text, options.Valid); err != nil || decoded.head == nil {
			return nil, err
		}
	}
	whole := newObject(decoded)
	whole.Text = doc.text
	// Helm looks for the annotation on the document alone, never on the items of a list.
	var hook *Hook
	if !options.NoHooks {
		dropped := false
		if hook, dropped = hookOf(whole); dropped {
			return nil, nil
		}
	}
	if objects, err = flatten(whole); err != nil {
		return nil, err
	}
	for _, object := range objects {
		object.Source, object.Hook = doc.source, hook
		if object != whole {
			object.list = whole
		}
		options.place(object)
	}
	return objects, nil
}

// flatten gives the items of a list, or else the object. To Kubernetes' decoder a list is whatever
// has "items", whatever its kind is called.
func flatten(object *Object) ([]*Object, error) {
	if object.APIVersion == "" || object.Kind == "" {
		return nil, errors.New("apiVersion or kind is not set")
	}
	if _, isList := object.content.head["items"]; !isList {
		return []*Object{object}, nil
	}
	var list struct{ Items []yaml.MapSlice }
	if yaml.Unmarshal([]byte(object.Text+"\n"), &list) != nil {
		return nil, errors.New("items is not a list of objects")
	}
	decoded, _ := object.content.head["items"].([]any)
	var objects []*Object
	for i, written := range list.Items {
		fields, _ := decoded[i].(map[string]any)
		if fields == nil {
			return nil, errors.New("items is not a list of objects")
		}
		if fields["kind"] == nil && fields["apiVersion"] == nil {
			fields["apiVersion"], fields["kind"] = object.APIVersion, strings.TrimSuffix(object.Kind, "List")
		}
		text, err := yaml.Marshal(written)
		if err != nil {
			return nil, err
		}
		item := newObject(&content{head: fields})
		item.Text = string(text)
		items, err := flatten(item)
		if err != nil {
			return nil, err
		}
		objects = append(objects, items...)
	}
	return objects, nil
}

func (options Options) place(object *Object) {
	namespaced, known := false, false
	if options.Scope != nil {
		namespaced, known = options.Scope(object.Group(), object.Kind)
	}
	if !known {
		namespaced = !builtInClusterScoped(object.Group(), object.Kind)
	}
	switch {
	case !namespaced:
		object.Namespace = ""
	case object.Namespace == "":
		object.Namespace = options.Namespace
	}
}
