package flux

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// generating has an artifact made of the repository, and takes it as a chart, whose folder shows what it holds.
func generating(spec string) files {
	return files{
		"cluster/all.yaml": declare(kindHelmRelease, "web", "spec: {chartRef: {kind: ExternalArtifact, name: web}}") +
			declare(kindArtifactGenerator, "all", "spec: {sources: [{alias: own, kind: GitRepository, name: flux-system}, {alias: again, kind: ExternalArtifact, name: web}], "+spec+"}"),
		"Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}", "Web/a.yaml": "a: {b: 1, c: 1}", "Web/README.md": "", "Web/sub/b.yaml": "a: {c: 2}",
	}
}

func TestCopies(t *testing.T) {
	const chart = "{from: '@own/Chart.yaml', to: '@artifact/'}, "
	for rule, want := range map[string][]string{
		"{from: '@own/Web/**', to: '@artifact/'}":                              {"README.md", "a.yaml", "sub/b.yaml"},
		"{from: '@own/Web/', to: '@artifact/x/'}":                              {"x/Web/README.md", "x/Web/a.yaml", "x/Web/sub/b.yaml"},
		"{from: '@own/Web/*.yaml', to: '@artifact/x/'}":                        {"x/Web/a.yaml"},
		"{from: '@own/Web/a.yaml', to: '@artifact/x'}":                         {"x"},
		"{from: '@own/Web/a.yaml', to: '@artifact/../../x'}":                   {"x"},
		"{from: '@own/Web/**', to: '@artifact/', exclude: ['*.md', 'sub/**']}": {"a.yaml"},
	} {
		dir := generating("artifacts: [{name: web, copy: ["+chart+rule+"]}]").read(t, nil).chart(t).Source.Chart
		var got []string
		require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if !entry.IsDir() && name != "Chart.yaml" {
				got = append(got, name)
			}
			return err
		}))
		assert.Equal(t, want, got, rule)
	}

	all := generating("pathPattern: '@own/{app}/sub', artifacts: [{name: '{app}', copy: ["+chart+
		"{from: '@own/{app}/a.yaml', to: '@artifact/values.yaml'}, {from: '@own/{app}/sub/b.yaml', to: '@artifact/values.yaml', strategy: Merge}]}]").read(t, nil)
	values, err := os.ReadFile(filepath.Join(all.chart(t).Source.Chart, "values.yaml"))
	require.NoError(t, err)
	assert.YAMLEq(t, "a: {b: 1, c: 2}", string(values))
	assert.True(t, all["HelmRelease web"].Release.FollowsRevision)

	for from, want := range map[string]string{"@own/none/**": "nothing in this repository matches", "@again/**": "made from itself", "@own/../x": "leaves the repository"} {
		all = generating("artifacts: [{name: web, copy: [{from: '"+from+"', to: '@artifact/'}]}]").read(t, nil)
		assert.ErrorContains(t, all["HelmRelease web"].Unrenderable, want)
	}
}

func TestOtherRepositories(t *testing.T) {
	other := files{"apps/a.yaml": configMap("tagged", "{}"), "chart/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}"}.write(t)
	git := func(arguments ...string) string {
		output, err := exec.Command("git", append([]string{"-C", other, "-c", "user.name=test", "-c", "user.email=test@example.com"}, arguments...)...).CombinedOutput()
		require.NoError(t, err, string(output))
		return string(output)
	}
	git("init", "-q")
	git("add", ".")
	git("commit", "-qm", "first")
	git("tag", "1.4.0")
	require.NoError(t, os.WriteFile(filepath.Join(other, "apps", "a.yaml"), []byte(configMap("later", "{}")), 0o600))

	const source = "sourceRef: {kind: GitRepository, name: other}"
	all := files{
		"cluster/all.yaml": declare(kindGitRepository, "other", "spec: {url: 'ssh://git@git.example.com/other.git', ref: {semver: 1.x}}") +
			declare(kindGitRepository, "joined", "spec: {url: 'https://git.example.com/own', include: [{repository: {name: other}, fromPath: apps, toPath: joined/more}]}") +
			declare(kindKustomization, "apps", "spec: {path: apps, "+source+"}") +
			declare(kindKustomization, "joined", "spec: {path: joined, sourceRef: {kind: GitRepository, name: joined}}") +
			declare(kindHelmRelease, "web", "spec: {chart: {spec: {chart: chart, reconcileStrategy: Revision, "+source+"}}}"),
		"joined/own.yaml": configMap("own", "{}"),
	}.read(t, nil, "https://git.example.com/other="+other, "https://git.example.com/own=.")
	assert.Equal(t, []string{"ConfigMap tagged"}, names(all.objects(t, "apps")))
	assert.Equal(t, []string{"ConfigMap own", "ConfigMap tagged"}, names(all.objects(t, "joined")))
	assert.Equal(t, []string{"The range 1.x of GitRepository flux-system/other resolves to the tag 1.4.0."}, all["Kustomization apps"].Notes)
	assert.Equal(t, git("rev-parse", "HEAD")[:12], all.chart(t).BuildMetadata)
}

func TestAChartLacksWhatItsSourceIgnores(t *testing.T) {
	repository := files{
		"cluster/web.yaml": declare(kindHelmRelease, "web", "spec: {chart: {spec: {chart: web, sourceRef: {kind: GitRepository, name: flux-system}}}}"),
		"web/Chart.yaml":   "{apiVersion: v2, name: web, version: 1.0.0, dependencies: [{name: lib, repository: 'file://../lib'}]}",
		"lib/Chart.yaml":   "{apiVersion: v2, name: lib, version: 1.0.0}", "web/templates/a.yaml": "", "lib/templates/b.yaml": "",
	}
	inputs := func(more files) string { return repository.with(more).read(t, nil)["HelmRelease web"].Inputs }
	assert.NotEqual(t, inputs(nil), inputs(files{".sourceignore": "a.yaml"}))
	assert.NotEqual(t, inputs(nil), inputs(files{"lib/.sourceignore": "b.yaml"}))
	assert.Equal(t, inputs(nil), inputs(files{".sourceignore": "c.yaml", "web/templates/c.yaml": ""}))

	dir := repository.with(files{".sourceignore": "a.yaml"}).read(t, nil).chart(t).Source.Chart
	assert.NoFileExists(t, filepath.Join(dir, "templates/a.yaml"))
	assert.FileExists(t, filepath.Join(dir, "../lib/templates/b.yaml"))
	assert.ErrorContains(t, repository.with(files{".sourceignore": "web/"}).read(t, nil)["HelmRelease web"].Unrenderable, "web/Chart.yaml is left out")
}
