package crd_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// editions draws the same choices for both editions of a schema, but for a few.
type editions struct {
	same, own *rand.Rand
}

func (e editions) pick(n int) int {
	if choice := e.same.IntN(n); e.own.IntN(25) > 0 {
		return choice
	}
	return e.own.IntN(n)
}

func (e editions) schema(depth int) map[string]any {
	schema := map[string]any{}
	for _, choice := range []struct {
		key    string
		values []any
	}{
		{"type", []any{"string", "object", "integer"}},
		{"description", []any{"plain", "two lines:\ntype: string\n", strings.Repeat("a default that is folded ", 9)}},
		{"enum", []any{[]any{"a", "b"}, []any{"a"}}},
		{"required", []any{[]any{"size"}, []any{"size", "default"}, []any{"description"}}},
		{"default", []any{"a", map[string]any{"type": "a"}}},
		{"maximum", []any{1, 2}},
	} {
		if i := e.pick(len(choice.values) + 2); i < len(choice.values) {
			schema[choice.key] = choice.values[i]
		}
	}
	if depth > 0 {
		properties := map[string]any{}
		for _, name := range []string{"size", "default", "description"} {
			if inner := e.schema(depth - 1); e.pick(4) > 0 {
				properties[name] = inner
			}
		}
		schema["properties"], schema["items"] = properties, e.schema(depth-1)
	}
	return schema
}

func (e editions) definition() string {
	versions := []any{}
	for _, name := range [][]string{{"v1", "v2"}, {"v2", "v1"}, {"v1", "v3"}}[e.pick(3)] {
		versions = append(versions, map[string]any{"name": name, "served": true, "schema": map[string]any{"openAPIV3Schema": e.schema(2)}})
	}
	return manifest.Format(map[string]any{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": map[string]any{"name": "a.example.com"},
		"spec": map[string]any{"versions": versions},
	})
}

func object(t *testing.T, text string) *manifest.Object {
	t.Helper()
	objects, err := manifest.Parse(text, manifest.Options{})
	require.NoError(t, err)
	return objects[0]
}

func TestAbridgedDefinitionsBreakAsWholeOnesDo(t *testing.T) {
	shortened, broken := 0, 0
	const trials = 100
	for seed := range uint64(trials) {
		edition := func(n uint64) *manifest.Object {
			return object(t, editions{same: rand.New(rand.NewPCG(seed, 0)), own: rand.New(rand.NewPCG(seed, n))}.definition())
		}
		before, after := edition(1), edition(2)
		shortBefore, shortAfter := crd.Abridged(before, after)
		breaks := crd.Breaks(before.Fields(), after.Fields())
		require.Equal(t, breaks, crd.Breaks(shortBefore.Fields(), shortAfter.Fields()), "seed %d", seed)
		if len(shortAfter.Text) < len(after.Text) {
			shortened++
			broken += min(1, len(breaks))
		}
	}
	assert.Greater(t, shortened, trials/2)
	assert.Greater(t, broken, trials/2)
}

func TestAbridgedLeavesDoubtfulLayoutsWhole(t *testing.T) {
	const definition = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: a.example.com}
spec:
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        properties:
`
	for name, properties := range map[string]string{
		"an anchor":      "          status: &shared {type: %s}\n          spec: *shared",
		"a repeated key": "          spec:\n            type: string\n            type: %s",
		"a flow map":     "          spec:\n            {title: a,\n            type: %s,\n            format: b}",
		"comments":       "          spec:\n# one\n            type: %s\n  # two\n            title: a",
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			edition := func(kind string) *manifest.Object {
				return object(t, strings.ReplaceAll(definition+fmt.Sprintf(properties, kind), "\n", lineEnd))
			}
			before, after := crd.Abridged(edition("string"), edition("integer"))
			assert.Equal(t, []string{"spec changes from string to integer"}, crd.Breaks(before.Fields(), after.Fields()), name)
		}
	}
}
