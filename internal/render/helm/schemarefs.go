package helm

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
)

// CheckSchemaFiles has each file judged that the schemas of the chart and its subcharts would make Helm read.
func (c *Chart) CheckSchemaFiles(check func(path string) error) error {
	refs := schemaRefs{check: check, seen: map[string]bool{}}
	for _, file := range c.files {
		if file.Path != "values.schema.json" {
			continue
		}
		// Helm gives a schema this address, wherever its chart is.
		if err := refs.inDocument(file.Data, &url.URL{Scheme: "file", Path: "/values.schema.json"}); err != nil {
			return fmt.Errorf("a $ref in values.schema.json: %w", err)
		}
	}
	return nil
}

type schemaRefs struct {
	check func(path string) error
	seen  map[string]bool
}

func (r schemaRefs) inDocument(data []byte, at *url.URL) error {
	var schema any
	// Helm refuses what does not parse.
	_ = json.Unmarshal(data, &schema)
	return r.in(schema, []*url.URL{at})
}

// in tries each id above a reference for its base, as the draft and the keyword decide which of them count.
func (r schemaRefs) in(node any, bases []*url.URL) error {
	children, _ := node.([]any)
	if schema, isObject := node.(map[string]any); isObject {
		for _, key := range []string{"$id", "id"} {
			if id := address(schema[key]); id != nil {
				bases = append(slices.Clip(bases), bases[len(bases)-1].ResolveReference(id))
			}
		}
		for _, key := range []string{"$ref", "$dynamicRef", "$recursiveRef", "$schema"} {
			if err := r.follow(address(schema[key]), bases); err != nil {
				return err
			}
		}
		children = sortedValues(schema)
	}
	for _, child := range children {
		if err := r.in(child, bases); err != nil {
			return err
		}
	}
	return nil
}

// address returns nil for a place in the same document.
func address(value any) *url.URL {
	text, _ := value.(string)
	text, _, _ = strings.Cut(text, "#")
	parsed, err := url.Parse(text)
	if text == "" || err != nil {
		return nil
	}
	return parsed
}

func (r schemaRefs) follow(ref *url.URL, bases []*url.URL) error {
	for i := 0; ref != nil && i < len(bases); i++ {
		target := bases[i].ResolveReference(ref)
		if target.Scheme != "file" || target.Path == bases[0].Path || r.seen[target.Path] {
			continue
		}
		// A relative name of no file may be the id of another part of the schema.
		if !ref.IsAbs() && !exists(target.Path) {
			continue
		}
		r.seen[target.Path] = true
		if err := r.check(target.Path); err != nil {
			return err
		}
		data, _ := os.ReadFile(target.Path)
		if err := r.inDocument(data, target); err != nil {
			return err
		}
	}
	return nil
}
