package kustomize

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/helm-diff2/helm-diff2/internal/repo"
)

const aConfigMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"

func inMemory(files map[string]string) fs.FS {
	all := fstest.MapFS{}
	for name, text := range files {
		all[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return all
}

func TestKustomizeRunsAndFetchesNothingItself(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("kustomize has downloaded a file") }))
	defer server.Close()
	const patchFrom = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: URL}"
	for _, kustomization := range []string{
		"resources: [URL/a.yaml]", "bases: [URL/a/b//c]", "components: [URL/a/b]", "patches: [{path: URL}]", "patchesStrategicMerge: [URL]", "crds: [URL]",
		"configMapGenerator: [{name: b, files: [key=URL]}]", "secretGenerator: [{name: b, env: URL}]", "openapi: {path: URL}", "replacements: [{path: URL}]",
		"transformers: [URL]", "transformers: [patch.yaml]", "transformers: ['" + patchFrom + "']", "generators: [exec.yaml]", "helmCharts: [{name: a, repo: URL}]",
		"transformers: [gathers]", "transformers: [patches]",
	} {
		withURL := strings.NewReplacer("URL", server.URL).Replace
		_, err := Build(t.Context(), Options{Dir: ".", Files: inMemory(map[string]string{
			"kustomization.yaml": withURL(kustomization), "patch.yaml": withURL(patchFrom),
			"gathers/kustomization.yaml": "resources: [patch.yaml]", "gathers/patch.yaml": withURL(patchFrom),
			"patches/kustomization.yaml": withURL("resources: [patch.yaml]\npatches: [{patch: '" + patchFrom + "'}]"), "patches/patch.yaml": patchFrom,
			"exec.yaml": "{apiVersion: example.com/v1, kind: Run, metadata: {name: a, annotations: {config.kubernetes.io/function: 'exec: {path: ./run}'}}}",
		})})
		assert.ErrorAs(t, err, new(*NotBuiltError), kustomization)
	}
}

func TestKustomizeTakesWhatIsRemoteFromTheCaller(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, strings.Replace(aConfigMap, "name: a", "name: "+strings.Trim(r.URL.Path, "/"), 1))
	}))
	defer server.Close()
	remotes, err := repo.NewRemotes([]string{"https://files.example.com=" + server.URL}, nil)
	require.NoError(t, err)
	repositories, err := remotes.Side(t.Context(), nil, nil, t.TempDir())
	require.NoError(t, err)
	var opened []string
	built, err := Build(t.Context(), Options{
		Dir: "top", AnyFile: true, Download: repositories.Download,
		Files: inMemory(map[string]string{"top/kustomization.yaml": "namePrefix: x-\nresources: ['github.com/a/b/deep?ref=v1', 'https://files.example.com/B.yaml', '" + server.URL + "/c.yaml']"}),
		Remote: func(_ context.Context, url, ref string) (fs.FS, error) {
			opened = append(opened, url, ref)
			return inMemory(map[string]string{"deep/kustomization.yaml": "resources: [a.yaml]", "deep/a.yaml": aConfigMap}), nil
		},
	})
	assert.ErrorContains(t, err, "only https is downloaded")
	assert.Equal(t, []string{"https://github.com/a/b", "v1"}, opened)
	assert.Regexp(t, `(?s)name: x-a\n.*name: x-B.yaml\n$`, built.Manifests())
}

func TestSplitRemote(t *testing.T) {
	for resource, want := range map[string][3]string{
		"https://git.example.com/a/b/c//d/e?ref=v1":  {"https://git.example.com/a/b/c", "d/e", "v1"},
		"git@git.example.com:a/b.git/d?version=v1":   {"git@git.example.com:a/b.git", "/d", "v1"},
		"ssh://git@git.example.com/a/b/d":            {"ssh://git@git.example.com/a/b", "/d", ""},
		"git::https://git.example.com/a/p/_git/b/d/": {"https://git.example.com/a/p/_git/b", "/d/", ""},
	} {
		repository, folder, ref := splitRemote(resource)
		assert.Equal(t, want, [3]string{repository, folder, ref})
	}
}

func TestKustomizeRefuses(t *testing.T) {
	doubling, aliases := map[string]string{"kustomization.yaml": "resources: [./0]", "30/kustomization.yaml": "resources: []"}, aConfigMap+"a0: &a0 [x]\n"
	for i := range 30 {
		doubling[fmt.Sprint(i, "/kustomization.yaml")] = fmt.Sprintf("resources: [../%d, ../%[1]d/]", i+1)
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for want, files := range map[string]map[string]string{
		"cycle detected":        {"kustomization.yaml": "resources: [a]", "a/kustomization.yaml": "resources: [../b]", "b/kustomization.yaml": "resources: [../a]"},
		"limit of 20000 files":  doubling,
		"aliases expand":        {"kustomization.yaml": "resources: [a.yaml]", "a.yaml": aliases},
		"contain themselves":    {"kustomization.yaml": "resources: [a.yaml]", "a.yaml": aConfigMap + "a: &a [*a]"},
		"leaves the repository": {"kustomization.yaml": "configMapGenerator: [{name: a, files: [/elsewhere/file]}]"},
	} {
		_, err := Build(t.Context(), Options{Dir: ".", AnyFile: true, Files: inMemory(files)})
		assert.ErrorContains(t, err, want)
	}
}

func TestKustomizeQuotesNoContent(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nstringData: {a: hunter2}\n"
	const named = secret + "metadata: {name: a}\n"
	for _, files := range [][2]string{
		{"resources: [a.yaml]", secret}, {"resources: [a.yaml]", "hunter2"}, {"resources: [a.yaml]", "[hunter2]"},
		{"resources: [a.yaml]", named + "b: *hunter2"}, {"resources: [a.yaml]", named + "b: !!int hunter2"}, {"resources: [a.yaml]", named + "---\n" + named},
		{"resources: [a.yaml]\nnamespace: a", named + "---\n" + secret + "metadata: {name: a, namespace: b}"},
		{"resources: [a.yaml]\nnamespace: a", secret + "metadata: [hunter2]"}, {"resources: [a.yaml]\nlabels: [{pairs: {a: b}}]", secret + "metadata: {name: a, labels: [hunter2]}"},
		{"secretGenerator: [{name: a, literals: [hunter2]}]"}, {"secretGenerator: [{name: a, literals: [a=hunter2, a=hunter2]}]"},
		{"secretGenerator: [{name: a, files: [a=hunter2=b]}]"}, {"generators: ['token: hunter2']"}, {"resources: [a.yaml]", named + "--- hunter2\n"},
		{"resources: [a.yaml]\nreplacements: [{source: {name: a, fieldPath: stringData.a, options: {delimiter: ':', index: 4}}, targets: [{select: {name: a}}]}]", named},
		{"patches: [{patch: 'a: hunter2'}]"}, {"patches: [{path: a.yaml, patch: hunter2}]"}, {"patches: [{path: a.yaml}]", named},
		{`patches: [{patch: '[{"op": "add", "path": "/a", "value": "hunter2"}]'}]`},
		{"resources: [a.yaml]\n" + `patches: [{target: {name: a}, patch: '[{"op": "add", "path": "/a/b", "value": "hunter2"}]'}]`, named},
		{"resources: [a.yaml]\n" + `patches: [{patch: '{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: [hunter2]}'}]`, named},
	} {
		_, err := Build(t.Context(), Options{Dir: ".", Files: inMemory(map[string]string{"kustomization.yaml": files[0], "a.yaml": files[1]})})
		if assert.Error(t, err, files) {
			t.Log(err)
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestTransformersInAFolder(t *testing.T) {
	built, err := Build(t.Context(), Options{Dir: "top", Files: inMemory(map[string]string{
		"top/kustomization.yaml": "resources: [a.yaml]\ntransformers: [../shared]", "top/a.yaml": aConfigMap,
		"shared/kustomization.yaml": "resources: [prefix.yaml]",
		"shared/prefix.yaml":        "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: a}, prefix: x-, fieldSpecs: [{path: metadata/name}]}",
	})})
	require.NoError(t, err)
	assert.Contains(t, built.Manifests(), "name: x-a\n")
	assert.Contains(t, built.Read.Files, "shared/prefix.yaml")
}

func TestWhatIsNotBuiltIsStillRead(t *testing.T) {
	for _, kustomization := range []string{
		"resources: [gone.yaml, base]", "resources: [base]\ncrds: ['https://files.example.com/a']", "transformers: [base]", "generators: [exec.yaml]",
	} {
		digest := func(edited string) string {
			files := map[string]string{
				"kustomization.yaml": kustomization, "base/kustomization.yaml": "patches: [{path: a.yaml}]", "base/a.yaml": aConfigMap,
				"exec.yaml": "{apiVersion: example.com/v1, kind: Decrypt, metadata: {name: a}, files: [base/a.yaml]}",
			}
			files[edited] += "# edited"
			built, err := Build(t.Context(), Options{Dir: ".", Files: inMemory(files)})
			require.Error(t, err, kustomization)
			return built.Read.Digest()
		}
		assert.NotEqual(t, digest("README.md"), digest("base/a.yaml"), kustomization)
		assert.Equal(t, digest("README.md"), digest("base/unused.yaml"), kustomization)
	}
}

func TestPathsInALinkedBaseCountFromItsTarget(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, inMemory(map[string]string{
		"top/kustomization.yaml": "resources: [link]", "far/base/kustomization.yaml": "resources: [../a.yaml]", "far/a.yaml": aConfigMap, "top/a.yaml": "",
	})))
	require.NoError(t, os.Symlink("../far/base", filepath.Join(dir, "top/link")))
	for _, top := range []string{"top", "top/link"} {
		built, err := Build(t.Context(), Options{Dir: top, AnyFile: true, Files: repo.Folder(dir), Edit: func(*types.Kustomization) error { return nil }})
		require.NoError(t, err)
		assert.Len(t, built.Objects, 1)
		assert.Contains(t, built.Read.Files, "far/a.yaml")
	}
}

func TestTheSchemaOfABaseIsNotMixedWithThatOfAnEarlierBuild(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: %s}]}}"
	build := func(schema string) string {
		built, err := Build(t.Context(), Options{Dir: ".", Files: inMemory(map[string]string{
			"kustomization.yaml": "resources: [base]\npatches: [{path: b.yaml}]", "b.yaml": fmt.Sprintf(pod, "b"),
			"base/kustomization.yaml": "resources: [a.yaml]\n" + schema, "base/a.yaml": fmt.Sprintf(pod, "a"), "base/schema.json": `{"definitions": {}}`,
		})})
		require.NoError(t, err)
		return built.Manifests()
	}
	const own = "openapi: {path: schema.json}"
	build(own)
	alone := build(own)
	assert.NotEqual(t, alone, build(""))
	assert.Equal(t, alone, build(own))
}
