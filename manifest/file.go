package manifest

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v2"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// ParseFile is Parse for manifests that a user has saved: YAML documents, or JSON objects one after the other. Parse reads
// a document as Helm does, which passes over all that follows its first value. ParseFile refuses what it cannot read whole.
func ParseFile(text string, options Options) ([]*Object, error) {
	stream, isJSON := jsonAsYAML(text)
	if isJSON {
		return Parse(stream, options)
	}
	// To YAML the two are the same line end, also inside a value.
	stream = strings.ReplaceAll(text, "\r\n", "\n")
	for i, doc := range split(stream) {
		if err := checkWhole(doc.text); err != nil {
			return nil, &SyntaxError{Document: i + 1, Source: doc.source, Err: err}
		}
	}
	return Parse(stream, options)
}

// jsonAsYAML converts a text that holds nothing but JSON objects. YAML takes neither such a stream nor all of JSON's escapes.
func jsonAsYAML(text string) (_ string, isJSON bool) {
	var stream strings.Builder
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var value json.RawMessage
		var fields map[string]any
		if err := decoder.Decode(&value); err != nil || kjson.Unmarshal(value, &fields) != nil {
			return stream.String(), errors.Is(err, io.EOF)
		}
		stream.WriteString("---\n" + Format(fields))
	}
}

// checkWhole leaves it to Parse to tell of a first value that does not decode.
func checkWhole(document string) error {
	decoder := yaml.NewDecoder(strings.NewReader(document))
	var first yaml.MapSlice
	if err := decoder.Decode(&first); err != nil {
		return nil //nolint:nilerr // Parse words this error.
	}
	kinds := 0
	for _, field := range first {
		if field.Key == "kind" {
			kinds++
		}
	}
	if kinds > 1 || !errors.Is(decoder.Decode(new(any)), io.EOF) {
		return errors.New("more follows its first object; put a line with --- between objects, and end lines with LF or CRLF")
	}
	return nil
}
