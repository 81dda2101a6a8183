package helm

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"reflect"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// quickKeys returns stand-ins for the template functions that take up to seconds, to find an RSA key or to hash a
// password. Their results are as random, and the keys and certificates fit each other.
func quickKeys() template.FuncMap {
	functions := sprig.TxtFuncMap()
	ellipticKey := func() string {
		return reflect.ValueOf(functions["genPrivateKey"]).Call([]reflect.Value{reflect.ValueOf("ecdsa")})[0].String()
	}
	quick := certificatesWith(functions, ellipticKey)
	quick["genPrivateKey"] = func(string) string { return ellipticKey() }
	quick["bcrypt"] = func(string) string { return rand.Text() }
	quick["htpasswd"] = func(user, _ string) string { return user + ":" + rand.Text() }
	return quick
}

// certificatesOfOneKey makes certificates of Helm's own form and size, but finds one RSA key for them all. No plan's
// keys are ever deployed.
func certificatesOfOneKey(functions template.FuncMap) template.FuncMap {
	return certificatesWith(functions, sync.OnceValue(func() string {
		key, _ := rsa.GenerateKey(rand.Reader, 2048) // It fails only for a key that is too short.
		return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
	}))
}

// certificatesWith returns those of Helm's functions that make a key for a certificate, taking it from key.
func certificatesWith(functions template.FuncMap, key func() string) template.FuncMap {
	makers := template.FuncMap{}
	for _, name := range []string{"genCA", "genSelfSignedCert", "genSignedCert"} {
		makers[name] = Intercepted(functions[name], func(arguments []reflect.Value, _ func() []reflect.Value) []reflect.Value {
			return reflect.ValueOf(functions[name+"WithKey"]).Call(append(arguments, reflect.ValueOf(key())))
		})
	}
	return makers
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
