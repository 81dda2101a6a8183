package argocd

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// declaration is an Application or an ApplicationSet as it is written.
type declaration struct {
	name, namespace string
	fields          map[string]any
	labels          map[string]string
	app             *application
	set             *applicationSet
	// digest is the same for two that say the same.
	digest string
}

// newDeclaration returns what does decode together with an error.
func newDeclaration(kind, namespace string, fields map[string]any) (d declaration, err error) {
	var m *metadata
	if kind == "Application" {
		d.app = &application{}
		err, m = decode(fields, d.app), &d.app.Metadata
	} else {
		d.set = &applicationSet{}
		err, m = decode(fields, d.set), &d.set.Metadata
	}
	m.Namespace = namespace
	d.name, d.digest = m.Name, digest(m, fields["spec"])
	d.namespace, d.fields, d.labels = namespace, fields, textsOf(fields, "labels")
	return d, err
}

// decode fills a struct as the API server would: the case of a key counts, and no number passes for a text.
func decode(fields, into any) error {
	err := utiljson.Unmarshal(encoded(fields), into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		found, _, _ := strings.Cut(mismatch.Value, " ")
		if mismatch.Type.Kind() == reflect.String {
			return fmt.Errorf("%s must be a text, and is of the type %s; put it in quotes", mismatch.Field, found)
		}
		return fmt.Errorf("%s may not be of the type %s", mismatch.Field, found)
	}
	return err
}

func encoded(value any) []byte {
	data, _ := json.Marshal(value) // All was decoded from JSON or YAML.
	return data
}

func digest(parts ...any) string { return fmt.Sprintf("%x", sha256.Sum256(encoded(parts))) }

func textDigest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
