package argocd

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func TestAppsOfAppsAreFollowed(t *testing.T) {
	all := files{
		"apps/root.yaml": app("root", "path: apps") + app("built", "path: built"), "plain/a.yaml": object("ConfigMap", "a"),
		"built/kustomization.yaml": "resources: [child.yaml]\nnamePrefix: x-", "built/child.yaml": app("child", "path: plain"),
	}.read(t)
	assert.Equal(t, []string{"built", "root", "x-child"}, all.names())
	assert.Nil(t, all["root"].Parent)
	assert.Equal(t, "root", all["built"].Parent.Name)
	assert.Equal(t, "built", all["x-child"].Parent.Name)
}

func TestOnlyTheOutermostKustomizationIsBuilt(t *testing.T) {
	all := files{
		"apps/base/kustomization.yaml": "resources: [web.yaml]", "apps/base/web.yaml": app("web", "path: plain"), "plain/a.yaml": "",
		"apps/prod/kustomization.yaml": "resources: [../base]\nnameSuffix: -prod",
	}.read(t)
	assert.Equal(t, []string{"web-prod"}, all.names())
}

func TestEarlierWavesAreNeeded(t *testing.T) {
	early := strings.Replace(app("operator", "path: x"), "namespace: argocd", "annotations: {argocd.argoproj.io/sync-wave: '-1'}", 1)
	all := files{"apps/a.yaml": app("web", "path: x") + early, "x/a.yaml": ""}.read(t)
	assert.Equal(t, []int{1}, all["web"].Needs)
	assert.Empty(t, all["operator"].Needs)
}

func TestCyclesAreRefused(t *testing.T) {
	err := files{"apps/a.yaml": app("a", "path: other"), "other/b.yaml": app("b", "path: apps")}.refusal(t)
	require.ErrorContains(t, err, "cycle: a → b → a")

	files{"apps/a.yaml": app("a", "path: chart"), "chart/Chart.yaml": chartYAML("apps", "1.0.0"), "chart/templates/a.yaml": "kind: Application"}.write(t)
	_, err = readHere(t, gitops.Reader{Render: func(_ context.Context, entry gitops.Entry) ([]*manifest.Object, error) {
		return manifest.Parse(app(entry.Name+"x", "path: chart"), manifest.Options{})
	}})
	require.ErrorContains(t, err, "more than 16 Applications deep")
}

func TestWhatCannotBeRenderedIsNamed(t *testing.T) {
	for source, cause := range map[string]string{
		"path: x, plugin: {name: cue}": "the plugin cue",
		"path: sonnet":                 "sonnet/a.jsonnet is Jsonnet",
		"path: gone":                   "gone is not in",
		"path: ../..":                  "leaves the repository",
		"path: .git":                   "enters .git",
		"path: x, targetRevision: 1.5": "targetRevision must be a text",
		"path: chart, helm: {valueFiles: [../../../etc/passwd]}":      "leaves the repository",
		"path: chart, helm: {valueFiles: ['/../*']}":                  "leaves the repository",
		"path: chart, helm: {valueFiles: [none.yaml]}":                "none.yaml is not there",
		"path: chart, helm: {valueFiles: ['s3://bucket/a.yaml']}":     "needs a plugin",
		"path: x, helm: {skipCrds: true}, directory: {recurse: true}": "both helm and directory",
	} {
		entry := files{"apps/a.yaml": app("a", source), "x/a.yaml": "", "sonnet/a.jsonnet": "{}", "chart/Chart.yaml": chartYAML("c", "1.0.0")}.read(t)["a"]
		assert.ErrorContains(t, entry.Unrenderable, cause, source)
		assert.NotEmpty(t, entry.Inputs, source)
	}
	for cause, edit := range map[string][2]string{
		"write Application": {"Application", "application"}, "write " + apiVersion: {"v1alpha1", "v1"}, "no name for an Application": {"name: a,", "name: A_b,"},
		"neither a name nor a server": {"name: in-cluster", "nme: in-cluster"}, "neither a path nor a chart": {"path:", "pth:"},
	} {
		all := files{"apps/a.yaml": strings.Replace(app("a", "path: x"), edit[0], edit[1], 1), "x/a.yaml": ""}.read(t)
		require.ErrorContains(t, all[all.names()[0]].Unrenderable, cause)
	}
	require.ErrorContains(t, set("{{a}}", "generators: [{list: {elements: [{a: b}, {a: b}]}}]").read(t)["b"].Unrenderable, "makes it twice")
	twice := files{"apps/a.yaml": app("a", "path: x"), "apps/b.yaml": app("a", "path: x/"), "apps/c.yaml": app("a", "path: x"), "x/a.yaml": ""}.read(t)
	assert.Equal(t, []string{"a", "a in apps/b.yaml"}, twice.names())
	assert.ErrorContains(t, twice["a in apps/b.yaml"].Unrenderable, "otherwise by apps/b.yaml")
}

func TestALinkMayNotLeave(t *testing.T) {
	dir, outside := files{"apps/a.yaml": app("a", "path: x"), "x/a.yaml": ""}.write(t), filepath.Join(t.TempDir(), "job.yaml")
	require.NoError(t, os.WriteFile(outside, []byte(object("Secret", "job")), 0o600))
	require.NoError(t, os.Symlink(outside, filepath.Join(dir, "x", "b.yaml")))
	all, err := readHere(t, gitops.Reader{})
	require.NoError(t, err)
	assert.ErrorContains(t, all[0].Unrenderable, "refused the link x/b.yaml")
}

func TestInputsChangeWithWhatIsReadAlone(t *testing.T) {
	repository := files{
		"apps/a.yaml": app("plain", "path: plain") + app("chart", "path: chart, helm: {valueFiles: ['/values/*.yaml']}") + app("built", "path: overlay") +
			app("sonnet", "path: sonnet") + app("plugin", "path: cue, plugin: {}") +
			declare("ApplicationSet", "previews", "spec: {generators: [{pullRequest: {}}], template: {spec: {source: {repoURL: '"+fleet+"', path: 'previews/{{number}}'}}}}"),
		"plain/a.yaml": "", "chart/Chart.yaml": chartYAML("c", "1.0.0"), "values/a.yaml": "", "cue/a.cue": "",
		"overlay/kustomization.yaml": "resources: [../base]\nconfigMapGenerator: [{name: a, files: [key=a.txt]}]", "overlay/a.txt": "",
		"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": "", "sonnet/a.jsonnet": "import '../lib/a.libsonnet'",
	}
	assertConcerned(t, repository, map[string][]string{
		"plain/b.yaml": {"plain"}, "plain/README.md": nil, "plain/deep/a.yaml": nil, "chart/templates/a.yaml": {"chart"}, "values/b.yaml": {"chart"},
		"overlay/a.txt": {"built"}, "base/a.yaml": {"built"}, "base/unused.yaml": nil, "lib/a.libsonnet": {"sonnet"}, "cue/a.cue": {"plugin"},
		"previews/1/a.yaml": {"previews"},
	})
}

// assertConcerned edits each file in turn, which must change the inputs of just these entries.
func assertConcerned(t *testing.T, repository files, byFile map[string][]string) {
	t.Helper()
	before := repository.read(t)
	for file, concerned := range byFile {
		var changed []string
		for name, entry := range repository.with(files{file: "# edited"}).read(t) {
			if entry.Inputs != before[name].Inputs {
				changed = append(changed, name)
			}
		}
		assert.Equal(t, concerned, changed, file)
	}
}

func TestADirectoryIsFiltered(t *testing.T) {
	repository := files{
		"x/a.yaml": "\ufeff" + strings.ReplaceAll(object("ConfigMap", "a"), "\n", "\r\n"), "x/values.yaml": "replicas: 1",
		"x/b.json": "{\n\t\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"b\"}}", "x/c.txt": object("ConfigMap", "c"),
		"x/deep/d.yml": object("ConfigMap", "d"), "x/e.yaml": "# " + skipMarker + "\n" + object("ConfigMap", "e"),
	}
	for options, names := range map[string][]string{
		"": {"a", "b"}, "recurse: true": {"a", "b", "d"}, "recurse: true, include: '{*.yml,a.*}'": {"a", "d"},
		"recurse: true, exclude: 'deep/*'": {"a", "b"}, "disableExtensionFilter: true": {"a", "b", "c"},
	} {
		part := repository.with(files{"apps/a.yaml": app("a", "path: x, directory: {"+options+"}")}).read(t).part(t, "a")
		assert.Equal(t, names, namesOf(parsed(t, part.Manifests)), options)
	}
}

func TestValuesComeInHelmsOrder(t *testing.T) {
	chart := files{
		"apps/a.yaml": declare("Application", "web", `spec:
  destination: {name: in-cluster, namespace: shop}
  sources:
  - {repoURL: '`+fleet+`', ref: fleet}
  - repoURL: https://charts.example.com
    chart: web
    targetRevision: 1.x
    helm:
      valueFiles: ['$fleet/values/*.yaml', small.yaml, $fleet/values/$ARGOCD_APP_NAME.yaml, none.yaml]
      ignoreMissingValueFiles: true
      values: 'lost: 1'
      valuesObject: {kept: 1}
      parameters: [{name: a, value: first}, {name: a, value: 'x,y\,$$$HOME'}, {name: b, value: '{1,2}'}, {name: c, value: $ARGOCD_APP_NAMESPACE, forceString: true}]`),
		"values/web.yaml": "", "values/z.yaml": "", "packaged/web-1.2.0/small.yaml": "",
		"packaged/web-1.2.0/Chart.yaml": chartYAML("web", "1.2.0"), "packaged/web-2.0.0/Chart.yaml": chartYAML("web", "2.0.0"),
	}.read(t).part(t, "web").Chart
	var names []string
	for _, path := range chart.Values.Files {
		names = append(names, filepath.Base(path))
	}
	assert.Equal(t, []string{"z.yaml", "small.yaml", "web.yaml"}, names)
	assert.Equal(t, "web-1.2.0", filepath.Base(chart.Source.Chart))
	assert.JSONEq(t, `{"kept": 1}`, string(encoded(chart.Inline)))
	assert.Equal(t, []string{`a=x\,y\,$`, "b={1,2}"}, chart.Values.Set)
	assert.Equal(t, []string{"c=shop"}, chart.Values.SetString)
}

func TestSourceFilesOverride(t *testing.T) {
	chart := files{
		"apps/a.yaml": app("web", "path: chart, helm: {releaseName: written, skipCrds: true}"), "chart/Chart.yaml": chartYAML("c", "1.0.0"),
		"chart/.argocd-source.yaml": "path: other\nhelm: {releaseName: all, namespace: all}", "chart/.argocd-source-web.yaml": "helm: {releaseName: own}",
	}.read(t).part(t, "web").Chart
	assert.Equal(t, []any{"own", "all", true}, []any{chart.Release, chart.Namespace, chart.SkipCRDs})
}

func TestEncryptedValuesGetPlaceholders(t *testing.T) {
	all := files{
		"apps/a.yaml": app("web", "path: chart, helm: {valueFiles: ['secrets+age-import:///keys/age?secret.yaml']}"), "chart/Chart.yaml": chartYAML("c", "1.0.0"),
		"chart/secret.yaml": "password: ENC[AES256_GCM,data:a,type:str]\nsops: {mac: x}",
	}.read(t)
	text, err := os.ReadFile(all.part(t, "web").Chart.Values.Files[0])
	require.NoError(t, err)
	assert.Regexp(t, `^{"password":"sops-\w+"}$`, string(text))
	assert.Len(t, all["web"].Unchecked, 1)
}

func TestTheManagedNamespaceIsWrittenAndNotTracked(t *testing.T) {
	const given = "\n  syncPolicy: {automated: {prune: true}, managedNamespaceMetadata: {labels: {team: a}}, syncOptions: [%s]}"
	with := func(options string) entries {
		return files{"apps/a.yaml": strings.TrimSpace(app("a", "path: x")) + fmt.Sprintf(given, options), "x/a.yaml": ""}.read(t)
	}
	assert.Empty(t, with("").part(t, "a").Manifests)

	all := with("CreateNamespace=true")
	namespace, deployer := parsed(t, all.part(t, "a").Manifests)[0], all["a"].Application
	assert.Equal(t, []any{"web", map[string]any{"team": "a"}}, []any{namespace.Name, namespace.Metadata()["labels"]})
	assert.Contains(t, namespace.Text, "ServerSideApply=true")
	assert.Equal(t, deploy.UntrackedNamespace, deployer.Kept(namespace, nil).Because)
}

func TestAnEmptyKustomizationIsNotOneOfNoObjects(t *testing.T) {
	for text, isRefused := range map[string]bool{"": true, "kind: Kustomization\nresources:\n# - a.yaml": true, "resources: []": false} {
		err := files{"apps/a.yaml": app("a", "path: x"), "x/kustomization.yaml": text}.read(t)["a"].Unrenderable
		assert.Equal(t, isRefused, err != nil, text)
	}
}

func TestAKustomizationIsMadeOfWhatItsBuildReads(t *testing.T) {
	const patchOfAChart = "helmCharts: [{name: c}]\npatches: [{patch: '{apiVersion: v1, kind: Secret, metadata: {name: rendered}}'}]"
	assertConcerned(t, files{
		"apps/a.yaml":             app("date", "path: date") + app("twice", "path: twice") + app("late", "path: late"),
		"date/kustomization.yaml": "resources: [2024-05-01]", "date/2024-05-01/kustomization.yaml": "resources: [a.yaml]", "date/2024-05-01/a.yaml": "",
		"twice/kustomization.yaml": "namespace: a\nresources: [a.yaml]\nnamespace: a", "twice/a.yaml": "",
		// Without the chart's objects, the build stops before it comes to the second base.
		"late/kustomization.yaml": "resources: [first, second]", "late/second/kustomization.yaml": "resources: [a.yaml]", "late/second/a.yaml": "",
		"late/first/kustomization.yaml": patchOfAChart, "late/first/charts/c/Chart.yaml": chartYAML("c", "1.0.0"),
	}, map[string][]string{"date/2024-05-01/a.yaml": {"date"}, "twice/a.yaml": {"twice"}, "late/second/a.yaml": {"late"}, "late/second/unused.yaml": nil})
}
