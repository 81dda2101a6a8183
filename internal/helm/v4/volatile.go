package v4

import (
	"reflect"
	"text/template"
	"time"

	"github.com/helm-diff2/helm-diff2/internal/helm"
)

// Moves every field of a date, so that any format of it differs.
const aWhile = 400*24*time.Hour + time.Hour + time.Minute + time.Second

// watchVolatile returns the volatile template functions, each telling of its call.
func watchVolatile(request helm.Request, called func()) template.FuncMap {
	functions := request.Pins.Functions()
	if request.Later {
		functions["now"] = func() time.Time { return time.Now().Add(aWhile) }
	}
	for name, function := range functions {
		functions[name] = helm.Intercepted(function, func(_ []reflect.Value, call func() []reflect.Value) []reflect.Value {
			called()
			return call()
		})
	}
	return functions
}
