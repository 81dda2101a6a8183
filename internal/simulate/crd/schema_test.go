package crd_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
)

const gadgetDefinition = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gadgets.example.com}, spec: {
  group: example.com, scope: Cluster, names: {kind: Gadget, plural: gadgets}, versions: [
    {name: v1beta1, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}},
    {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {
      status: {type: object, required: [phase], properties: {phase: {type: string}}},
      spec: {type: object, required: [size, colour], properties: {
        size: {type: integer, maximum: 5},
        colour: {type: string, default: red, x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]},
        tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}}}}}}}]}}`

func objects(t *testing.T, text string) []*manifest.Object {
	t.Helper()
	parsed, err := manifest.Parse(text, manifest.Options{})
	require.NoError(t, err)
	return parsed
}

func gadget(t *testing.T, version, fields string) *manifest.Object {
	t.Helper()
	return objects(t, "{apiVersion: example.com/"+version+", kind: Gadget, metadata: {name: a}, "+fields+"}")[0]
}

func TestSet(t *testing.T) {
	set := crd.Among(append(objects(t, gadgetDefinition), gadget(t, "v1", "")), crd.Templates, "shop")
	assert.Equal(t, []string{"example.com/v1", "example.com/v1/Gadget"}, set.Capabilities())
	assert.NotNil(t, set.Serving(gadget(t, "v1", "")))
	assert.Nil(t, set.Serving(gadget(t, "v1beta1", "")))
	assert.True(t, set.ClusterScoped("example.com", "Gadget"))
	assert.False(t, set.ClusterScoped("example.org", "Gadget"))
	later := crd.Among(objects(t, gadgetDefinition), crd.OtherRelease, "operator")
	assert.Equal(t, "operator", append(set, later...).Kind("example.com", "Gadget").From)
}

func TestSchema(t *testing.T) {
	schema, err := crd.Among(objects(t, gadgetDefinition), crd.Templates, "")[0].Schema("example.com/v1", 34)
	require.NoError(t, err)
	for fields, want := range map[string]string{
		"spec: {size: 5}":               "^$",
		"spec: {size: 5, tags: null}":   "^$",
		"spec: {size: 5}, status: {}":   "^$",
		"spec: {size: 6}":               "^spec.size: Invalid value",
		"spec: {}":                      "^spec.size: Required value$",
		"spec: {size: 5, tags: [a, a]}": `^spec.tags\[1\]: Duplicate value`,
		"spec: {size: 5, shape: round}": `^unknown field "spec.shape"$`,
	} {
		object := gadget(t, "v1", fields).Fields()
		wrong, missing := schema.Refusals(t.Context(), object, nil)
		assert.Regexp(t, want, strings.Join(slices.Concat(wrong, missing, schema.UnknownFields(object)), "; "), fields)
	}
	// The old object is from a time when the schema let it be larger.
	before := gadget(t, "v1", "spec: {size: 9}").Fields()
	for fields, want := range map[string]struct{ wrong, missing string }{
		"spec: {size: 9, tags: [a]}":    {"^$", "^$"},
		"spec: {size: 9}, status: {}":   {"^$", "^$"},
		"spec: {size: 8}":               {"^spec.size: Invalid value", "^$"},
		"spec: {size: 9, colour: blue}": {"^spec.colour: .*is immutable$", "^$"},
		"spec: {}":                      {"^$", "^spec.size: Required value$"},
	} {
		wrong, missing := schema.Refusals(t.Context(), gadget(t, "v1", fields).Fields(), before)
		assert.Regexp(t, want.wrong, strings.Join(wrong, "; "), fields)
		assert.Regexp(t, want.missing, strings.Join(missing, "; "), fields)
	}
}

func TestSchemaFollowsTheServersVersion(t *testing.T) {
	definition := strings.NewReplacer("maximum: 5}", "maximum: 5}, asn: {type: integer, format: int32}, host: {type: string, format: k8s-short-name}").Replace(gadgetDefinition)
	for _, c := range []struct {
		before, after     string
		passes, refusesIn int
	}{
		{"spec: {size: 9}", "spec: {size: 9, tags: [a]}", 30, 29},
		{"spec: {size: 1}", "spec: {size: 1, asn: 4200000000}", 35, 36},
		{"spec: {size: 1}", "spec: {size: 1, host: A_B}", 34, 35},
	} {
		for _, minor := range []int{c.passes, c.refusesIn} {
			schema, err := crd.Among(objects(t, definition), crd.Templates, "")[0].Schema("example.com/v1", minor)
			require.NoError(t, err)
			wrong, _ := schema.Refusals(t.Context(), gadget(t, "v1", c.after).Fields(), gadget(t, "v1", c.before).Fields())
			assert.Equal(t, minor == c.refusesIn, len(wrong) > 0, "%s in 1.%d: %s", c.after, minor, wrong)
		}
	}
}
