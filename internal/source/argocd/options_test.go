package argocd

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func TestARootChartIsNotGivenItsDefaultsInSilence(t *testing.T) {
	var chart *gitops.Chart
	declared := app("web", "path: web")
	reader := gitops.Reader{Render: func(ctx context.Context, entry gitops.Entry) ([]*manifest.Object, error) {
		parts, err := entry.Parts(ctx)
		chart = parts[0].Chart
		return parsed(t, declared), err
	}}
	root := files{"root/Chart.yaml": chartYAML("root", "1.0.0"), "root/values.yaml": "", "root/ci/test-values.yaml": "", "web/a.yaml": ""}
	root.write(t)
	all, err := readWith(t, reader, Options{}, "root")
	require.NoError(t, err)
	assert.Contains(t, all[0].Doubts[0].Message, "with its defaults")

	root.with(files{"root/values-prod.yaml": ""}).write(t)
	all, err = readWith(t, reader, Options{}, "root")
	require.NoError(t, err)
	require.ErrorContains(t, all[1].Unrenderable, "whether it gets root/values-prod.yaml")
	assert.True(t, all[1].MayReadAnyFile)

	all, err = readWith(t, reader, Options{ValueFiles: []string{"root/values-prod.yaml"}, Set: []string{"a=b"}}, "root")
	require.NoError(t, err)
	assert.Equal(t, []any{1, 0, "values-prod.yaml", []string{"a=b"}}, []any{len(all), len(all[0].Doubts), filepath.Base(chart.Values.Files[0]), chart.Values.Set})

	_, err = readWith(t, reader, Options{ValueFiles: []string{"none.yaml"}}, "root")
	require.ErrorContains(t, err, "cannot read the values of -f")
	_, err = readWith(t, reader, Options{Set: []string{"a=b"}}, "web")
	require.ErrorContains(t, err, "web holds none")
	declared = ""
	_, err = readWith(t, reader, Options{}, "root")
	require.ErrorContains(t, err, "Pass its values with -f")
}

func TestAPluginAmountsToWhatTheUserSays(t *testing.T) {
	files{
		"apps/a.yaml":          app("named", "path: x, plugin: {name: vault, env: [{name: A}]}") + app("picked", "path: x, plugin: {}") + app("other", "path: x, plugin: {name: cue}"),
		"x/kustomization.yaml": "resources: [a.yaml]\nnamePrefix: x-", "x/a.yaml": object("ConfigMap", "a"),
	}.write(t)
	options := Options{Plugins: []string{"vault=kustomize", unnamedPlugin + "=kustomize"}}
	require.NoError(t, options.Check())
	read, err := readWith(t, gitops.Reader{}, options, "apps")
	require.NoError(t, err)
	all := entries{"named": read[0], "picked": read[1]}
	assert.Equal(t, []string{"x-a"}, namesOf(parsed(t, all.part(t, "named").Manifests)))
	assert.Equal(t, all.part(t, "named"), all.part(t, "picked"))
	assert.Equal(t, []int{1, 0}, []int{len(read[0].Unchecked), len(read[1].Unchecked)})
	require.ErrorContains(t, read[2].Unrenderable, "--plugin cue=kustomize")
	require.Error(t, (&Options{Plugins: []string{"vault=cue"}}).Check())
}

func TestTheRepositorysSettingsCount(t *testing.T) {
	settings := func(data string) files {
		return files{
			"apps/a.yaml": app("web", "path: web") + app("argo", "path: argo"), "web/kustomization.yaml": "resources: [../shared.yaml]", "shared.yaml": "",
			"argo/all.yaml": declare("AppProject", "default", "spec: {sourceRepos: [none]}") + object("ConfigMap", settingsName) + "data: {" + data + "}",
		}
	}
	restricted := settings("resource.exclusions: '[{kinds: [Pod]}]', resource.customizations.ignoreDifferences.apps_Deployment: 'jsonPointers: [/a]'").read(t)["web"]
	assert.Equal(t, []string{"none"}, restricted.Application.Project.SourceRepos)
	assert.Equal(t, []string{"Pod"}, restricted.Application.Filter.Exclusions[0].Kinds)
	assert.Equal(t, "apps", restricted.Application.Ignore[0].Group)
	_, err := restricted.Parts(t.Context())
	require.ErrorContains(t, err, "LoadRestrictionsNone")

	lifted := settings("kustomize.buildOptions: --load-restrictor LoadRestrictionsNone").read(t)
	assert.Empty(t, lifted.part(t, "web").Manifests)
	assert.NotEqual(t, restricted.Inputs, lifted["web"].Inputs)
}

func TestANullNeedsAnApplyOnTheServer(t *testing.T) {
	for options, values := range map[string]string{"": `{"a": {}}`, "ServerSideApply=true": `{"a": {"b": null}}`} {
		all := files{
			"apps/a.yaml": app("root", "path: children") + "  syncPolicy: {syncOptions: [" + options + "]}", "chart/Chart.yaml": chartYAML("c", "1.0.0"),
			"children/a.yaml": app("web", "path: chart, helm: {valuesObject: {a: {b: null}}}"),
		}.read(t)
		assert.JSONEq(t, values, string(encoded(all.part(t, "web").Chart.Inline)))
		assert.Equal(t, options == "", len(all["web"].Unchecked) == 1)
	}
}

func TestAnApplicationIsFoundHoweverItIsSpelt(t *testing.T) {
	escaped := strings.NewReplacer("kind: Application", `kind: "\x41pplication"`, "repoURL", `"repo\x55RL"`).Replace(app("web", "path: x"))
	all := files{"apps/a.yaml": app("root", "path: children"), "children/a.yaml": escaped, "x/a.yaml": ""}.read(t)
	assert.Equal(t, []string{"root", "web"}, all.names())
}

func TestJsonnetImports(t *testing.T) {
	const text = `local a = import /* why */ 'it\'s'; # import "comment"
		local b = importstr // why
		@"say ""so"""; local c = "import 'text'" + |||
		  import 'block'
		|||; importbin "\u0063"`
	assert.Equal(t, []string{"it's", `say "so"`, "c"}, importsOf(text))
}
