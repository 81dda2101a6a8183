package crd_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
)

// gadgets returns a definition that serves an object with these properties in each of the versions.
func gadgets(t *testing.T, properties string, versions ...string) (definition map[string]any) {
	t.Helper()
	var served []string
	for _, name := range versions {
		served = append(served, fmt.Sprintf("{name: %s, served: true, schema: {openAPIV3Schema: {type: object, properties: {%s}}}}", name, properties))
	}
	require.NoError(t, yaml.Unmarshal([]byte("spec: {versions: ["+strings.Join(served, ", ")+"]}"), &definition))
	return definition
}

func TestCompare(t *testing.T) {
	const colour, more = "colour: {type: string, enum: [red, blue]}", ", more: {type: object, properties: {a: {type: string}}}"
	v1 := func(properties string) map[string]any { return gadgets(t, properties, "v1") }
	for name, c := range map[string]struct {
		written, live map[string]any
		want          crd.Age
	}{
		"the same":                      {v1(colour), v1(colour), crd.Same},
		"adds a field":                  {v1(colour + more), v1(colour), crd.Other},
		"lacks a field":                 {v1(colour), v1(colour + more), crd.Older},
		"lacks a field and a rule":      {v1("colour: {type: string}"), v1(colour + more), crd.Older},
		"lacks a higher version":        {v1(colour), gadgets(t, colour, "v1", "v2"), crd.Older},
		"drops a lower version":         {v1(colour), gadgets(t, colour, "v1beta1", "v1"), crd.Other},
		"drops a field, adds a field":   {v1(colour + ", size: {type: integer}"), v1(colour + more), crd.Other},
		"drops a field, adds a value":   {v1(strings.Replace(colour, "red", "red, green", 1)), v1(colour + more), crd.Other},
		"drops a field, changes a type": {v1("colour: {type: integer}"), v1(colour + more), crd.Other},
		"drops a field, adds a version": {gadgets(t, colour, "v1", "v2alpha1"), v1(colour + more), crd.Other},
		"moves on to an alpha version":  {gadgets(t, colour, "v2alpha1"), v1(colour), crd.Other},
		"opens a field up":              {v1(colour + ", more: {type: object, x-kubernetes-preserve-unknown-fields: true}"), v1(colour + more), crd.Other},
	} {
		age, err := crd.Compare(c.written, c.live)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, age, name)
	}
}
