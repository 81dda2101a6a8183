package argocd

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInputsOfHelmCharts(t *testing.T) {
	repository := files{
		"apps/a.yaml":              app("local", "path: local") + app("far", "path: far"),
		"local/kustomization.yaml": "helmCharts: [{name: c, valuesFile: values.yaml}]", "local/values.yaml": "", "local/charts/c/Chart.yaml": chartYAML("c", "1.0.0"),
		"far/kustomization.yaml":  "helmCharts: [{name: web, repo: 'https://charts.example.com', version: 1.x, additionalValuesFiles: [../more.yaml]}]",
		"packaged/web/Chart.yaml": chartYAML("web", "1.2.0"), "more.yaml": "",
	}
	assertConcerned(t, repository, map[string][]string{
		"local/values.yaml": {"local"}, "local/charts/c/templates/a.yaml": {"local"}, "local/unused.yaml": nil,
		"more.yaml": {"far"}, "packaged/web/values.yaml": {"far"},
	})
}

func TestHelmChartsThatCannotBeRendered(t *testing.T) {
	for chart, cause := range map[string]string{
		"name: gone":     "the repository has no chart in x/charts/gone",
		"name: ../../..": "has no chart",
		"name: c, valuesFile: ../../outside.yaml":    "leaves the repository",
		"name: c, valuesFile: text.yaml":             "text.yaml is not a YAML map",
		"name: c, valuesMerge: join":                 "write override, merge or replace",
		"name: c, nameTemplate: '{{ env \"A\" }}'":   "give it a releaseName",
		"name: c, valuesInline: {a: {key: hunter2}}": "cannot merge valuesInline",
	} {
		entry := files{
			"apps/a.yaml": app("a", "path: x"), "x/kustomization.yaml": "helmCharts: [{" + chart + "}]", "x/text.yaml": "hunter2",
			"x/charts/c/Chart.yaml": chartYAML("c", "1.0.0"), "x/charts/c/values.yaml": "a: [hunter2]",
		}.read(t)["a"]
		err := entry.Unrenderable
		if err == nil {
			_, err = entry.Parts(t.Context())
		}
		require.ErrorContains(t, err, cause, chart)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
