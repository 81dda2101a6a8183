package v4

import (
	"reflect"
	"text/template"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// watchVolatile returns the volatile template functions, each telling of its call.
func watchVolatile(request helm.Request, called func()) template.FuncMap {
	functions := request.Functions()
	for name, function := range functions {
		functions[name] = helm.Intercepted(function, func(_ []reflect.Value, call func() []reflect.Value) []reflect.Value {
			called()
			return call()
		})
	}
	return functions
}
