package settings

import (
	"encoding/json"
	"slices"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

func (k Keys) all() (flags []*pflag.Flag) {
	k.flags().VisitAll(func(flag *pflag.Flag) { flags = append(flags, flag) })
	return flags
}

// schema is as much of JSON Schema as the file needs.
type schema struct {
	Schema        string            `json:"$schema,omitempty"`
	ID            string            `json:"$id,omitempty"`
	Ref           string            `json:"$ref,omitempty"`
	Description   string            `json:"description,omitempty"`
	Type          any               `json:"type,omitempty"`
	Enum          []any             `json:"enum,omitempty"`
	Examples      []string          `json:"examples,omitempty"`
	Pattern       string            `json:"pattern,omitempty"`
	Items         *schema           `json:"items,omitempty"`
	Required      []string          `json:"required,omitempty"`
	AnyOf         []schema          `json:"anyOf,omitempty"`
	PropertyNames *schema           `json:"propertyNames,omitempty"`
	Properties    map[string]schema `json:"properties,omitempty"`
	// Others is false, or the schema of all other properties.
	Others any `json:"additionalProperties,omitempty"`
}

// Schema returns the file's JSON Schema, for editors.
func (k Keys) Schema() ([]byte, error) {
	mapOrNothing := []string{"object", "null"}
	flags := schema{Description: "Flags for all targets.", Type: mapOrNothing, Properties: map[string]schema{}, Others: false}
	target := schema{Type: "object", Properties: map[string]schema{}, Others: false}
	for _, flag := range k.all() {
		if slices.Contains(commandLineOnly(), flag.Name) {
			continue
		}
		flags.Properties[flag.Name] = schemaOf(flag)
		if !slices.Contains(ofWholeRun(), flag.Name) {
			target.Properties[flag.Name] = schema{Ref: "#/properties/flags/properties/" + flag.Name}
		}
	}
	for _, key := range k.PathKeys() {
		target.AnyOf = append(target.AnyOf, schema{Required: []string{key}})
	}
	targets := schema{Description: "What to plan, by name, each with its own flags.", Type: mapOrNothing, PropertyNames: &schema{Pattern: targetName}, Others: target}
	text, err := json.MarshalIndent(schema{
		Schema: "http://json-schema.org/draft-07/schema#", ID: "https://raw.githubusercontent.com/helm-diff2/helm-diff2/main/docs/settings.schema.json",
		Description: "The file " + Name + ", whose keys are the flags of helm diff2 batch.", Type: mapOrNothing,
		Properties: map[string]schema{"flags": flags, "targets": targets}, Others: false,
	}, "", "  ")
	return append(text, '\n'), err
}

func schemaOf(flag *pflag.Flag) schema {
	_, usage := pflag.UnquoteUsage(flag)
	s := schema{Description: usage}
	if choice, isChoice := flag.Value.(*cmdline.Choice); isChoice {
		for _, word := range choice.Words() {
			if s.Enum = append(s.Enum, word); word == "true" || word == "false" {
				s.Enum = append(s.Enum, word == "true")
			}
		}
		return s
	}
	types := map[string]any{"bool": "boolean", "int": "integer", "float32": "number", "float64": "number"}
	// A version or a name may be written without quotes.
	text := []string{"string", "number", "boolean"}
	switch s.Type = types[flag.Value.Type()]; {
	case isWords(flag):
		s.Type, s.Items = []string{"array", "string"}, &schema{Type: "string", Examples: slices.Concat(gate.Severities(), gate.Codes())}
	case isList(flag):
		s.Type, s.Items = append([]string{"array"}, text...), &schema{Type: text}
	case s.Type == nil:
		s.Type = text
	}
	return s
}
