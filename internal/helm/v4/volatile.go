package v4

import (
	"reflect"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"

	"github.com/helm-diff2/helm-diff2/internal/helm"
)

// Moves every field of a date, so that any format of it differs.
const aWhile = 400*24*time.Hour + time.Hour + time.Minute + time.Second

// watchVolatile returns the volatile template functions, each telling of its call.
func watchVolatile(later bool, called func()) template.FuncMap {
	originals := sprig.TxtFuncMap()
	if later {
		originals["now"] = func() time.Time { return time.Now().Add(aWhile) }
	}
	watched := template.FuncMap{}
	for _, name := range helm.VolatileFunctions() {
		original := reflect.ValueOf(originals[name])
		call := original.Call
		if original.Type().IsVariadic() {
			call = original.CallSlice
		}
		watched[name] = reflect.MakeFunc(original.Type(), func(arguments []reflect.Value) []reflect.Value {
			called()
			return call(arguments)
		}).Interface()
	}
	return watched
}
