package helm

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"

	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// Pins makes random and clock values repeat: in all renders that share them, a function gives one result for the
// same arguments. Two renders then differ only where their templates or their inputs do.
type Pins struct {
	results *memo.Map[string, []reflect.Value]
	// numbered gives each repeat of a call within one render a result of its own.
	numbered bool
}

// NewPins returns pins that have no result yet.
func NewPins() *Pins { return &Pins{results: &memo.Map[string, []reflect.Value]{}} }

// Numbered returns the pins for a chart that needs its random values to differ, as it makes names of them.
// There, a call that is added moves the results of the later ones.
func (p *Pins) Numbered() *Pins { return &Pins{results: p.results, numbered: true} }

// Moves every field of a date, so that any format of it differs.
const aWhile = 400*24*time.Hour + time.Hour + time.Minute + time.Second

// Functions returns the volatile template functions for one render.
func (r Request) Functions() template.FuncMap {
	functions := r.Pins.functions()
	if r.Throwaway && r.Pins == nil {
		maps.Copy(functions, quickKeys())
	}
	if r.Later {
		functions["now"] = func() time.Time { return time.Now().Add(aWhile) }
	}
	return functions
}

// functions gives the real ones for nil pins.
func (p *Pins) functions() template.FuncMap {
	originals, functions, calls := sprig.TxtFuncMap(), template.FuncMap{}, map[string]int{}
	maps.Copy(originals, certificatesOfOneKey(originals))
	for _, name := range VolatileFunctions() {
		functions[name] = originals[name]
		if p == nil {
			continue
		}
		functions[name] = Intercepted(originals[name], func(arguments []reflect.Value, call func() []reflect.Value) []reflect.Value {
			key := callKey(name, arguments)
			repeat := calls[key]
			if p.numbered {
				calls[key]++
			}
			results, _ := p.results.Get(fmt.Sprint(repeat, key), func() ([]reflect.Value, error) { return call(), nil })
			return results
		})
	}
	if p != nil {
		// Templates sort these lists in place, so renders cannot share them.
		functions["keys"], functions["values"] = sortedKeys, sortedValues
	}
	return functions
}

func callKey(name string, arguments []reflect.Value) string {
	given := []any{name}
	for _, argument := range arguments {
		given = append(given, argument.Interface())
	}
	key, _ := json.Marshal(given) // These functions take texts, numbers, times and certificates.
	return string(key)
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

// Intercepted returns a function of the same type, whose calls go through around.
func Intercepted(function any, around func(arguments []reflect.Value, call func() []reflect.Value) []reflect.Value) any {
	original := reflect.ValueOf(function)
	call := original.Call
	if original.Type().IsVariadic() {
		call = original.CallSlice
	}
	return reflect.MakeFunc(original.Type(), func(arguments []reflect.Value) []reflect.Value {
		return around(arguments, func() []reflect.Value { return call(arguments) })
	}).Interface()
}
