package helm

import (
	"crypto/rand"
	"reflect"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// quickKeys returns stand-ins for the template functions that take up to seconds, to find an RSA key or to hash a
// password. Their results are as random, and the keys and certificates fit each other.
func quickKeys() template.FuncMap {
	originals := sprig.TxtFuncMap()
	ellipticKey := func() reflect.Value {
		return reflect.ValueOf(originals["genPrivateKey"]).Call([]reflect.Value{reflect.ValueOf("ecdsa")})[0]
	}
	functions := template.FuncMap{
		"genPrivateKey": func(string) string { return ellipticKey().String() },
		"bcrypt":        func(string) string { return rand.Text() },
		"htpasswd":      func(user, _ string) string { return user + ":" + rand.Text() },
	}
	for _, name := range []string{"genCA", "genSelfSignedCert", "genSignedCert"} {
		functions[name] = Intercepted(originals[name], func(arguments []reflect.Value, _ func() []reflect.Value) []reflect.Value {
			return reflect.ValueOf(originals[name+"WithKey"]).Call(append(arguments, ellipticKey()))
		})
	}
	return functions
}

// MakeKeys reports whether a throwaway render would save time on any of these calls.
func (c Calls) MakeKeys() bool {
	for name := range quickKeys() {
		if c[name] {
			return true
		}
	}
	return false
}
