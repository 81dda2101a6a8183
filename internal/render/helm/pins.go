package helm

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"text/template"

	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// Pins makes random and clock values repeat from one render to another, so that two renders differ only where their
// templates or their inputs do. Each value comes from Helm's own function, and each call in a render gets its own.
type Pins struct {
	results memo.Map[numberedCall, []reflect.Value]
}

// NewPins returns pins that have no result yet.
func NewPins() *Pins { return &Pins{} }

// call is a function with its arguments, called while Helm renders one template file of one release.
type call struct{ release, file, function, arguments string }

// numberedCall tells equal calls apart by how many came before. As each file counts its own, a call that is added
// to one leaves the values of the others as they are.
type numberedCall struct {
	call
	number int
}

// functions returns the volatile functions for one render, and the one that a FileMarker calls.
func (p *Pins) functions(release string) template.FuncMap {
	functions, counts, file := VolatileFunctions(), map[call]int{}, ""
	for name, function := range functions {
		functions[name] = Intercepted(function, func(arguments []reflect.Value, original func() []reflect.Value) []reflect.Value {
			this := call{release: release, file: file, function: name, arguments: asJSON(arguments)}
			counts[this]++
			results, _ := p.results.Get(numberedCall{this, counts[this]}, func() ([]reflect.Value, error) { return original(), nil })
			return results
		})
	}
	// Any order is one that Helm may give. Renders cannot share these lists, as templates sort them in place.
	functions["keys"], functions["values"] = sortedKeys, sortedValues
	functions[StartFile] = func(name string) string {
		// The path starts with the chart's name, which may differ between the sides.
		_, file, _ = strings.Cut(name, "/")
		return ""
	}
	return functions
}

// StartFile is the name of the template function that tells Pins which file is rendered next.
const StartFile = "diff2StartFile"

// FileMarker returns a template that prints nothing, and that Helm renders just before the one at this path, as it
// goes through a folder in reverse order of the names. Helm does not render a partial, so that has no marker.
func FileMarker(templatePath string) (marker File, needed bool) {
	isPartial := strings.HasPrefix(path.Base(templatePath), "_")
	return File{Path: templatePath + " marker", Data: []byte("{{ " + StartFile + " .Template.Name }}")}, !isPartial
}

func asJSON(arguments []reflect.Value) string {
	var given []any
	for _, argument := range arguments {
		given = append(given, argument.Interface())
	}
	text, _ := json.Marshal(given) // The functions take texts, numbers, times and certificates.
	return string(text)
}

func sortedKeys(tables ...map[string]any) []string {
	keys := []string{}
	for _, table := range tables {
		keys = append(keys, slices.Sorted(maps.Keys(table))...)
	}
	return keys
}

func sortedValues(table map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(table) {
		values = append(values, table[key])
	}
	return values
}
