package crdschema

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func parse(t *testing.T, text string) (fields map[string]any) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(text), &fields))
	return fields
}

func TestServed(t *testing.T) {
	definition := parse(t, "spec: {versions: [{name: v1, served: false}, {name: v2, served: true, schema: {openAPIV3Schema: {type: object}}}]}")
	assert.Equal(t, parse(t, "v2: {type: object}"), Served(definition))
}

func TestWalk(t *testing.T) {
	before := parse(t, "properties: {gone: {properties: {below: {}}}, labels: {additionalProperties: {}}, ports: {items: {properties: {name: {}}}}}")
	after := parse(t, "properties: {labels: {additionalProperties: {}}, ports: {items: {properties: {name: {}, number: {}}}}}")
	inBoth := map[string]bool{}
	Walk(before, after, func(f Field) bool {
		inBoth[f.Path] = f.InBoth()
		return f.InBoth()
	})
	assert.Equal(t, map[string]bool{
		"": true, "gone": false, "labels": true, "labels[]": true, "ports": true, "ports[]": true, "ports[].name": true, "ports[].number": false,
	}, inBoth)
}

func TestChangedKeywords(t *testing.T) {
	for after, want := range map[string][]string{
		"{type: array, description: New words., items: {type: integer}}": nil,
		"{type: array, x-kubernetes-list-type: atomic}":                  nil,
		"{type: array, x-kubernetes-list-type: set}":                     {"x-kubernetes-list-type"},
		"{type: object, additionalProperties: true}":                     {"additionalProperties", "type"},
	} {
		assert.ElementsMatch(t, want, Field{Before: parse(t, "{type: array, items: {type: string}}"), After: parse(t, after)}.ChangedKeywords(), after)
	}
}
