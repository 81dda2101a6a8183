package side_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
	"github.com/helm-diff2/helm-diff2/manifest"
)

type files = map[string]string

func env() side.Env {
	return side.Env{Namespace: "shop", Helm: helm.Version{Version: "v4.0.0", KubeClientVersion: "v1.34"}, Secrets: &secrets.Set{}}
}

func load(t *testing.T, chart files) side.Loaded {
	t.Helper()
	dir := t.TempDir()
	chart["Chart.yaml"] = "{apiVersion: v2, name: app, version: 1.0.0}"
	for name, text := range chart {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	loaded, err := helm.Load(v4.New(helm.Settings{}), helm.Invocation{}, helm.Source{Chart: dir})
	require.NoError(t, err)
	return side.Loaded{Spec: side.Spec{Source: helm.Source{Chart: dir}}, Chart: loaded}
}

func names(objects []*manifest.Object) []string {
	all := []string{}
	for _, object := range objects {
		all = append(all, object.Namespace+"/"+object.Name)
	}
	return all
}

func named(name, value string) string { return pt.Edit(pt.ConfigMap, "config", name, "blue", value) }

func TestStored(t *testing.T) {
	release := &helm.Release{
		Manifest: "---\n# Source: a\n---\n" + `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {a: the-canary}}`,
		Hooks:    pt.Hook(named("hook", "a"), "pre-upgrade") + "\n---\n" + pt.Hook(named("test", "a"), "test"),
	}
	for name, c := range map[string]struct {
		noHooks, tests bool
		want           []string
	}{
		"default":  {want: []string{"shop/login", "shop/hook"}},
		"tests":    {tests: true, want: []string{"shop/login", "shop/hook", "shop/test"}},
		"no hooks": {noHooks: true, tests: true, want: []string{"shop/login"}},
	} {
		e := env()
		e.NoHooks, e.IncludeTests = c.noHooks, c.tests
		s, err := side.Stored(release, e)
		require.NoError(t, err)
		assert.Equal(t, c.want, names(s.Objects), name)
		assert.NotContains(t, e.Secrets.Scrubber()("it is the-canary"), "canary")
	}
	_, err := side.Stored(&helm.Release{Manifest: "a: ["}, env())
	assert.ErrorContains(t, err, "cannot read revision")
}

func TestUnstable(t *testing.T) {
	const kept = `{{ $v := dig "data" "colour" (randAlpha 9) (lookup "v1" "ConfigMap" "shop" "a") }}`
	for name, c := range map[string]struct {
		template string
		want     []int
	}{
		"constant":                {template: named("a", "x")},
		"sorted keys":             {template: named("a", `x{{ keys (dict "a" 1 "b" 2) | sortAlpha | join "" }}`)},
		"random":                  {named("a", "x") + "\n---\n" + named("b", "x{{ randAlpha 9 }}"), []int{1}},
		"a random name":           {named("a{{ randAlpha 9 | lower }}", "x"), []int{0}},
		"the clock":               {named("a", `x{{ now | date "2006" }}`), []int{0}},
		"kept, and its checksum":  {template: kept + named("a", "'{{ $v }}'") + "\n---\n" + named("b", "x{{ sha256sum $v }}")},
		"kept, beside one random": {kept + named("a", "'{{ $v }}'") + "\n---\n" + named("b", "x{{ randAlpha 9 }}"), []int{1}},
		"a key":                   {named("a", "x") + "\n---\n" + named("b", `x{{ genPrivateKey "ecdsa" | sha256sum }}`), []int{1}},
		"a key that is kept":      {template: strings.Replace(kept, "randAlpha 9", `genPrivateKey "ecdsa" | sha256sum`, 1) + named("a", "'{{ $v }}'")},
		"a namesake is missed":    {`{{ $_ := lookup "v1" "Secret" "shop" "a" }}` + named("a", "x{{ randAlpha 9 }}"), []int{0}},
	} {
		s, err := side.Render(t.Context(), load(t, files{"templates/a.yaml": c.template}), side.Release{Name: "r"}, env())
		require.NoError(t, err, name)
		assert.Equal(t, c.want, s.Unstable, name)
	}
}

func TestAnEmptyLookupIsNamed(t *testing.T) {
	release := side.Release{Name: "r", Lookup: side.Lookup{Cure: "Pass the flag."}}
	const lookup = `{{ $live := lookup "v1" "Secret" "shop" "a" }}`
	s, err := side.Render(t.Context(), load(t, files{"templates/a.yaml": lookup}), release, env())
	require.NoError(t, err)
	require.Len(t, s.Unchecked, 1)
	assert.Equal(t, "Pass the flag.", s.Unchecked[0].Fix)

	_, err = side.Render(t.Context(), load(t, files{"templates/a.yaml": lookup + `{{ fail "no password" }}`}), release, env())
	assert.ErrorContains(t, err, "Pass the flag.")
	_, err = side.Render(t.Context(), load(t, files{"templates/a.yaml": `{{ fail "no password" }}`}), release, env())
	assert.NotContains(t, err.Error(), "Pass the flag.")
}

func TestCapabilities(t *testing.T) {
	spec, pending := side.Spec{KubeVersion: "1.20.0", APIVersions: []string{"extra/v1"}}, pt.Side(t, pt.Edit(pt.Definition, "adget", "izmo")).Definitions()
	e := env()
	assert.Equal(t, "1.20.0", spec.Capabilities(e, nil).KubeVersion)
	e.API = pt.API()
	live := spec.Capabilities(e, pending)
	assert.Equal(t, "v1.34.0", live.KubeVersion)
	assert.Subset(t, live.APIVersions, []string{"extra/v1", "v1/Pod", "example.com/v1/Gizmo"})
}

func TestScoped(t *testing.T) {
	global := pt.Edit(pt.Definition, "Namespaced", "Cluster")
	s := pt.Side(t, pt.Gadget, pt.ConfigMap)
	definitions := pt.Side(t, global).Definitions()
	assert.Equal(t, []string{"/gadget", "shop/config"}, names(s.Scoped(nil, definitions).Objects))
	assert.Equal(t, []string{"shop/gadget", "shop/config"}, names(s.Scoped(pt.API(), definitions).Objects), "the cluster's scope counts")
	assert.Equal(t, "shop", s.Objects[0].Namespace, "the side itself is not changed")
}

func TestCRDsFolder(t *testing.T) {
	folder, err := side.CRDsToInstall(load(t, files{"crds/a.yaml": pt.Definition, "crds/b.yaml": "# Later.\r\n---\r\n"}).Chart, nil, env())
	require.NoError(t, err)
	assert.Equal(t, []string{"/gadgets.example.com"}, names(folder.Objects))
	assert.Equal(t, []string{"app/crds/b.yaml"}, folder.EmptyFiles)

	broken, e := load(t, files{"crds/a.yaml": "a: ["}), env()
	s, err := side.Render(t.Context(), broken, side.Release{Name: "r"}, e)
	require.NoError(t, err)
	assert.Contains(t, s.Unchecked[0].Message, "crds/ cannot be read")
	e.IncludeCRDs = true
	_, err = side.Render(t.Context(), broken, side.Release{Name: "r"}, e)
	assert.ErrorContains(t, err, "cannot read the crds/")
}

func TestDefinitionsIn(t *testing.T) {
	chart := load(t, files{"templates/a.yaml": `{{ if .Capabilities.APIVersions.Has "extra/v1" }}` + pt.Definition + "{{ end }}"})
	read := func(apiVersions ...string) (int, error) {
		capabilities := side.Spec{APIVersions: apiVersions}.Capabilities(env(), nil)
		set, err := side.DefinitionsIn(chart.Source.Chart, func() (*helm.Chart, error) { return chart.Chart, nil }, capabilities)
		return len(set), err
	}
	found, err := read("extra/v1")
	require.NoError(t, err)
	assert.Equal(t, 1, found)
	_, err = read()
	assert.ErrorContains(t, err, "no CustomResourceDefinition")
}
