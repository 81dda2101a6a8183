package merge

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/manifest"
)

const (
	helmLabel     = ManagedByLabel + ": Helm"
	webAnnotation = NameAnnotation + ": web, " + NamespaceAnnotation + ": shop"
)

func TestMarked(t *testing.T) {
	for name, c := range map[string]struct{ written, namespace, want string }{
		"the marks join the chart's, and null is empty": {
			`labels: {tier: null, ` + ManagedByLabel + `: me}`, "shop",
			`namespace: shop, labels: {tier: "", ` + helmLabel + `}, annotations: {` + webAnnotation + `}`,
		},
		"a cluster-scoped object loses its namespace": {
			`namespace: other`, "", `labels: {` + helmLabel + `}, annotations: {` + webAnnotation + `}`,
		},
		"a hook gets no marks": {
			`annotations: {helm.sh/hook: pre-install}`, "shop", `namespace: shop, annotations: {helm.sh/hook: pre-install}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := `{apiVersion: v1, kind: ConfigMap, metadata: {name: x, ` + c.written + `}}`
			objects, err := manifest.Parse(text, manifest.Options{})
			require.NoError(t, err)
			objects[0].Namespace = c.namespace
			assert.Equal(t, configMaps().object(t, `metadata: {`+c.want+`}`), Release{Namespace: "shop", Name: "web"}.Marked(objects[0]))
			assert.Equal(t, parse(t, text), objects[0].Fields(), "the manifest was changed")
		})
	}
}

func TestOwns(t *testing.T) {
	marked := configMaps().object(t, `metadata: {labels: {`+helmLabel+`}, annotations: {`+webAnnotation+`}}`)
	web := Release{Namespace: "shop", Name: "web"}
	assert.True(t, web.Owns(marked))
	assert.False(t, Release{Namespace: "shop", Name: "api"}.Owns(marked))
	assert.False(t, Release{Namespace: "test", Name: "web"}.Owns(marked))
	assert.False(t, web.Owns(configMaps().object(t, `metadata: {annotations: {`+webAnnotation+`}}`)), "the label counts too")
	assert.Equal(t, "shop/web", ReleaseOf(marked).String())
	assert.Empty(t, ReleaseOf(configMaps().object(t, `data: {}`)).String())
}
