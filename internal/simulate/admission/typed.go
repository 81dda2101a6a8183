package admission

import "k8s.io/apimachinery/pkg/runtime"

// Typed returns a built-in object as its Go type, with the server's defaults. It is nil for any other, and for one that the
// server cannot read.
func Typed(fields map[string]any) runtime.Object {
	object, _, _ := decode(fields) // Invalid tells of an object that does not decode.
	return object
}
