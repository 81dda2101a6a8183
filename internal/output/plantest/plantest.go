// Package plantest lets tests hold the plans that they produce against the published JSON Schema.
package plantest

import (
	"bytes"
	"path/filepath"
	"runtime"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Validate returns an error unless the JSON is a valid plan.
func Validate(data []byte) error {
	_, source, _, _ := runtime.Caller(0)
	published, err := jsonschema.NewCompiler().Compile(filepath.Join(filepath.Dir(source), "..", "..", "..", "docs", "plan.schema.json"))
	if err != nil {
		return err
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return err
	}
	return published.Validate(document)
}
