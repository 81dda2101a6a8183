package helm

import (
	"maps"
	"reflect"
	"slices"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
)

// VolatileFunctions returns the template functions whose result differs from call to call.
// keys and values follow the random order of a map.
func VolatileFunctions() template.FuncMap {
	names := []string{
		"now", "ago", "randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes", "randInt", "shuffle", "uuidv4",
		"bcrypt", "htpasswd", "encryptAES", "genPrivateKey", "genCA", "genCAWithKey", "genSelfSignedCert",
		"genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey", "keys", "values",
	}
	functions := sprig.TxtFuncMap()
	maps.DeleteFunc(functions, func(name string, _ any) bool { return !slices.Contains(names, name) })
	return functions
}

// MakesKey reports whether a template function searches for a private key, which may take a second.
func MakesKey(function string) bool {
	return slices.Contains([]string{"genPrivateKey", "genCA", "genSelfSignedCert", "genSignedCert"}, function)
}

// aWhile moves every field of a date, so that any format of it differs.
const aWhile = 400*24*time.Hour + time.Hour + time.Minute + time.Second

// ReplacedFunctions returns the template functions that one render takes in place of Helm's. An ordinary render has none.
func (r Request) ReplacedFunctions() template.FuncMap {
	functions := template.FuncMap{}
	if r.Pins != nil {
		functions = r.Pins.functions(r.Namespace + "/" + r.Name)
	}
	if r.Later {
		functions["now"] = func() time.Time { return time.Now().Add(aWhile) }
	}
	return functions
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
