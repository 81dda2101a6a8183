// Package secrets knows the secret values of a run, and keeps them out of messages and changes.
package secrets

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// The markers that stand for a hidden value, as in helm-diff.
const (
	Unchanged = "REDACTED"
	Old       = "--------"
	New       = "++++++++"
)

// LastApplied is the annotation in which kubectl keeps a copy of the whole object.
const LastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// Marker returns Unchanged, or else the marker of the side.
func Marker(unchanged bool, side string) string {
	if unchanged {
		return Unchanged
	}
	return side
}

func startsWithMarker(text string) bool {
	return strings.HasPrefix(text, Unchanged) || strings.HasPrefix(text, Old) || strings.HasPrefix(text, New)
}

func holdsMarker(text string) bool {
	return strings.Contains(text, Unchanged) || strings.Contains(text, Old) || strings.Contains(text, New)
}

// Values returns the plain values of a Secret by key; stringData wins over data, as on the server.
// A value that is not what it should be, base64 or a string, is taken as it stands.
func Values(secret map[string]any) map[string]string {
	values := map[string]string{}
	for key, value := range fieldpath.Get[map[string]any](secret, "data") {
		values[key] = text(value)
		if decoded, err := base64.StdEncoding.DecodeString(values[key]); err == nil {
			values[key] = string(decoded)
		}
	}
	for key, value := range fieldpath.Get[map[string]any](secret, "stringData") {
		values[key] = text(value)
	}
	return values
}

func text(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// scalar returns the text of a string or a number.
func scalar(value any) (string, bool) {
	switch typed := value.(type) {
	case string:
		return typed, true
	case json.Number:
		return typed.String(), true
	case int:
		return strconv.Itoa(typed), true
	case int64:
		return strconv.FormatInt(typed, 10), true
	case float64:
		return strconv.FormatFloat(typed, 'f', -1, 64), true
	}
	return "", false
}

// eachScalar visits the strings and numbers of a tree.
func eachScalar(tree map[string]any, visit func(path fieldpath.Path, written string)) {
	fieldpath.Rewrite(tree, nil, func(path fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
		if written, isScalar := scalar(value); isScalar {
			visit(path, written)
		}
		return nil, fieldpath.Descend
	})
}

// SourceLine returns Helm's "# Source:" comment if the text starts with one, with its line end.
func SourceLine(text string) string {
	if line, _, found := strings.Cut(text, "\n"); found && strings.HasPrefix(line, "# Source: ") {
		return line + "\n"
	}
	return ""
}

// NamesObject reports whether the path is part of an object's identity, which every format prints.
func NamesObject(path fieldpath.Path) bool {
	if len(path) == 1 {
		return path[0].Key == "apiVersion" || path[0].Key == "kind"
	}
	return len(path) == 2 && path[0].Key == "metadata" && (path[1].Key == "name" || path[1].Key == "namespace")
}

// AsServed moves a Secret's stringData to its data, as the API server does. Any other object stays as it is.
func AsServed(fields map[string]any) map[string]any {
	isSecret := fields["kind"] == "Secret" && fields["apiVersion"] == "v1"
	if !isSecret || fields["stringData"] == nil {
		return fields
	}
	data := map[string]any{}
	for key, value := range Values(fields) {
		data[key] = base64.StdEncoding.EncodeToString([]byte(value))
	}
	served := maps.Clone(fields)
	delete(served, "stringData")
	served["data"] = data
	return served
}
