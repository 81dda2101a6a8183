package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/manifest"
)

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"

func names(t *testing.T, stream string, options manifest.Options) []string {
	t.Helper()
	objects, err := manifest.Parse(stream, options)
	require.NoError(t, err)
	var found []string
	for _, object := range objects {
		found = append(found, object.Kind+" "+object.Namespace+"/"+object.Name)
	}
	return found
}

func TestStreamsAsPeopleSaveThem(t *testing.T) {
	second := strings.Replace(configMap, "name: a", "name: b", 1)
	for name, stream := range map[string]string{
		"clean":                configMap + "---\n" + second,
		"CRLF and BOM":         "\ufeff" + strings.ReplaceAll("---\n"+configMap+"---\n"+second, "\n", "\r\n"),
		"empty documents":      "---\n---\n# nothing\n---\n" + configMap + "---\n\n---\n" + second + "---",
		"text after separator": configMap + "---   # comment\n" + second,
		"separator in a block": configMap + "data:\n  k: |\n    ---\n---\n" + second,
		"list":                 "{apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: a}}, {apiVersion: v1, kind: ConfigMap, metadata: {name: b}}]}",
	} {
		assert.Equal(t, []string{"ConfigMap shop/a", "ConfigMap shop/b"}, names(t, stream, manifest.Options{Namespace: "shop"}), name)
	}
}

func TestScope(t *testing.T) {
	stream := "{apiVersion: v1, kind: Namespace, metadata: {name: a, namespace: x}}\n---\n{apiVersion: example.com/v1, kind: AllowList, metadata: {name: b}}"
	assert.Equal(t, []string{"Namespace /a", "AllowList shop/b"}, names(t, stream, manifest.Options{Namespace: "shop"}))
	clusterWide := func(group, _ string) (bool, bool) { return false, group == "example.com" }
	assert.Equal(t, []string{"Namespace /a", "AllowList /b"}, names(t, stream, manifest.Options{Namespace: "shop", Scope: clusterWide}))
}

func TestHooks(t *testing.T) {
	annotated := func(annotations string) string { return configMap + "  annotations: {" + annotations + "}" }
	objects, err := manifest.Parse(annotated(`helm.sh/hook: " Pre-Upgrade,test-success", helm.sh/hook-weight: "-5"`), manifest.Options{})
	require.NoError(t, err)
	assert.Equal(t, &manifest.Hook{Events: []string{"pre-upgrade", "test"}, Weight: -5, DeletePolicies: []string{"before-hook-creation"}}, objects[0].Hook)
	assert.False(t, objects[0].Hook.IsTest())
	assert.Empty(t, names(t, annotated("helm.sh/hook: crd-install"), manifest.Options{}))
	assert.Len(t, names(t, annotated("helm.sh/hook: crd-install"), manifest.Options{NoHooks: true}), 1)
}

func TestSyntaxErrorNamesItsTemplate(t *testing.T) {
	for _, text := range []string{"a: [", "text", "a: b", "{apiVersion: v1, kind: List, items: [1]}"} {
		_, err := manifest.Parse(configMap+"---\n# Source: app/x.yaml\n"+text, manifest.Options{})
		var syntax *manifest.SyntaxError
		require.ErrorAs(t, err, &syntax, text)
		assert.Equal(t, "app/x.yaml", syntax.Source)
	}
}

func TestErrOfADocumentDecodedOnDemand(t *testing.T) {
	large := configMap + "data:\n  long: " + strings.Repeat("x", 5000) + "\n"
	objects, err := manifest.Parse(large+"---\n"+large+"  broken: [\n---\n"+configMap, manifest.Options{Valid: true})
	require.NoError(t, err)
	require.Len(t, objects, 3)
	whole, broken, small := objects[0], objects[1], objects[2]

	assert.NoError(t, whole.Err())
	assert.Contains(t, whole.Fields(), "data")
	assert.NoError(t, small.Err())
	assert.ErrorContains(t, broken.Err(), "line 7")
	assert.Equal(t, small.Fields(), broken.Fields())
}

func TestLargeDocumentEndsInItsMetadata(t *testing.T) {
	long := strings.Repeat("x", 5000)
	objects, err := manifest.Parse("apiVersion: v1\nkind: Namespace\nmetadata:\n  name: a\n  annotations:\n    note: |\n      "+long+"\n", manifest.Options{Valid: true})
	require.NoError(t, err)
	note, _ := objects[0].Annotation("note")
	require.Equal(t, "\n", strings.TrimPrefix(note, long))
	require.Equal(t, objects[0].Fields()["metadata"], objects[0].Metadata())
}

// FuzzParse also holds that decoding on demand gives what decoding at once gives.
func FuzzParse(f *testing.F) {
	padding := "\n# " + strings.Repeat("x", 5000)
	for _, seed := range []string{
		configMap, configMap + "data: {a: b}", "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: A}]}",
		"a: &x {name: b}\napiVersion: v1\nkind: A\nmetadata: *x", "note: \"\nkind: B\n\"\n" + configMap, configMap + "items: []",
		"apiVersion: v1\nkind: A\nmetadata:\n  name: 2001-01-01\n  labels: {on: yes, 1: 1.0, a: ~, b: !!binary /w==}\n  finalizers: [a]",
		configMap + "  annotations:\n    note: |+\n      kept\ndata: {}",
		"apiVersion: v1\nkind: A\nmetadata:\n  name: 2001-01-01\n  labels: {a: b, c: \"1\"}\n  annotations: {}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		eager, err := manifest.Parse(stream+padding, manifest.Options{})
		if err != nil {
			return
		}
		lazy, err := manifest.Parse(stream+padding, manifest.Options{Valid: true})
		require.NoError(t, err)
		require.Len(t, lazy, len(eager))
		for i, object := range eager {
			require.Equal(t, object.ID(), lazy[i].ID())
			require.Equal(t, object.Text, lazy[i].Text)
			require.Equal(t, object.Metadata(), lazy[i].Metadata())
		}
	})
}

func ExampleParse() {
	objects, err := manifest.Parse(`
# Source: shop/templates/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
`, manifest.Options{Namespace: "shop"})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%+v from %s\n", objects[0].ID(), objects[0].Source)
	// Output: {Group:apps Kind:Deployment Namespace:shop Name:web Hook:false} from shop/templates/web.yaml
}
