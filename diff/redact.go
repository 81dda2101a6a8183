package diff

import (
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func redact(p pair, mode SecretMode) pair {
	p.before, p.after = redactSide(p.before, p.after, secrets.Old, mode), redactSide(p.after, p.before, secrets.New, mode)
	return p
}

// redactSide rewrites a Secret in helm-diff's form: stringData is folded into data, as the server does.
func redactSide(object, other *manifest.Object, changed string, mode SecretMode) *manifest.Object {
	if object == nil || object.Kind != "Secret" {
		return object
	}
	otherFields := fieldsOf(other)
	fields := redactRest(object, otherFields, changed, mode)
	shown, otherValues := map[string]any{}, secrets.Values(otherFields)
	for key, value := range secrets.Values(object.Fields()) {
		if shown[key] = value; mode == Redact {
			shown[key] = fmt.Sprintf("%s # (%d bytes)", secrets.Marker(other != nil && value == otherValues[key], changed), len(value))
		}
	}
	if len(shown) == 0 {
		return rewritten(object, fields)
	}
	fields["stringData"] = shown
	redacted := rewritten(object, fields)
	if mode == Decode {
		return redacted
	}
	// helm-diff prints "data" in the place where "stringData" sorts.
	delete(fields, "stringData")
	fields["data"] = shown
	return redacted.With(fields, strings.Replace(redacted.Text, "\nstringData:\n", "\ndata:\n", 1))
}

// redactRest returns the Secret without its values, and with whatever else may hold one hidden:
// kubectl's copy of the object, and fields that a Secret does not have, such as a misspelt stringData.
func redactRest(object *manifest.Object, other map[string]any, changed string, mode SecretMode) map[string]any {
	fields, _ := fieldpath.Rewrite(object.Fields(), other, func(path fieldpath.Path, value, otherValue any) (any, fieldpath.Edit) {
		inner, isMap := value.(map[string]any)
		top, hide := path[0].Key, false
		switch {
		case len(path) <= 2 && (value == nil || isMap && len(inner) == 0), isMap && (top == "data" || top == "stringData"):
			return nil, fieldpath.Delete
		case top == "metadata":
			hide = path[len(path)-1].Key == secrets.LastApplied
		case top == "data" || top == "stringData":
			hide = true
		case top != "apiVersion" && top != "kind" && top != "type" && top != "immutable":
			hide = object.Group() == ""
		}
		if hide && mode == Redact {
			return secrets.Marker(reflect.DeepEqual(value, otherValue), changed), fieldpath.Replace
		}
		return nil, fieldpath.Descend
	})
	return maps.Clone(fields)
}
