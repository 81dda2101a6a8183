package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The tests here are about what one stage, or one release of a batch, must not do to another.

func TestIgnoreRulesDoNotHideDeletionsFromLaterReleases(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	u.chart("app", configMap)
	u.must("helm", "install", "old", "app")
	u.write("list.yaml", "releases: [{name: old, installed: false}, {name: new, chart: app}]")
	u.must("helm", "diff2", "batch", "list.yaml", "--ignore", "ConfigMap/config", "--fail-on", "blocker")
}

func TestTwoReleasesCreateOneObjectOfAPendingKind(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	u.chart("crds", edit(definition, "Namespaced", "Cluster"))
	u.chart("app", widget)
	for _, needs := range []string{"crds", "crds, a"} {
		u.write("list.yaml", "releases: [{name: crds, chart: crds}, {name: a, chart: app, needs: [crds]}, {name: b, chart: app, needs: ["+needs+"]}]")
		assert.Contains(t, u.expect(3, "helm", "diff2", "batch", "list.yaml", "--fail-on", "blocker").stderr, "/a creates it first")
	}
}

func TestEveryFormatSeesTheSameObjects(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	for _, side := range []string{"old", "new"} {
		u.chart(side, edit(definition, "Namespaced", "Cluster"), edit(widget, "name: w", "name: w, namespace: "+side))
	}
	assert.Len(t, u.plan("local", "old", "new").Changes, 1)
	assert.Contains(t, u.must("helm", "diff2", "local", "old", "new", "-o", "simple"), "0 to add, 1 to change, 0 to destroy")
}

func TestOnlyWhatLookupKeepsIsStable(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		u.chart("app", `{{ $live := lookup "v1" "Secret" .Release.Namespace "config" }}
{{ $password := dig "data" "password" (randAlpha 12 | b64enc) $live }}
{apiVersion: v1, kind: Secret, metadata: {name: config}, data: {password: "{{ $password }}"}}`,
			edit(extraMap, "small", "x{{ $password | sha256sum }}"), edit(configMap, "blue", "x{{ randAlpha 9 }}"))
		for _, mode := range []string{"server", "none"} {
			var unstable []string
			for _, finding := range u.plan("upgrade", "r", "app", "--install", "--dry-run="+mode).Findings {
				if finding.Code == "unstable-render" {
					unstable = append(unstable, finding.Object.Kind+" "+finding.Object.Name)
				}
			}
			assert.Equal(t, []string{"ConfigMap config"}, unstable, mode)
		}
	})
}

func TestBrokenFileOfCRDsIsNotSaidToDiffer(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	u.chart("app", configMap)
	u.write("app/crds/a.yaml", definition)
	u.must("helm", "install", "r", "app")
	u.write("app/crds/a.yaml", "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: widgets.@NS@.example.com\nspec:\n"+
		strings.Repeat("  # Only the head of a large document is read at first.\n", 10)+"  group: [")
	planned := u.plan("upgrade", "r", "app")
	require.Len(t, planned.Findings, 1)
	assert.Contains(t, planned.Findings[0].Message, "crds/ cannot be read")
}

func TestCRDsFromAChartFollowEachReleasesCapabilities(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	u.chart("crds", edit(definition, "idget", "hatsit"), `{{ if .Capabilities.APIVersions.Has "extra/v1" }}`+definition+"{{ end }}")
	u.chart("plain", configMap)
	u.chart("app", widget)
	u.write("list.yaml", "releases: [{name: a, chart: plain}, {name: b, chart: app, args: [-a, extra/v1]}]")
	u.must("helm", "diff2", "batch", "list.yaml", "--crds-from", "crds", "--concurrency", "1")
}

func TestPostRendererLeavesTheWorkingFolderAlone(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		u.chart("app", configMap)
		u.chart("platform/local", extraMap)
		u.write("platform/size", "large")
		u.write("platform/resize/run", "#!/bin/sh\nsed \"s/small/$(cat size)/\"\n")
		renderer := "./resize/run"
		if u.helm.major == 4 {
			renderer = "resize"
			u.write("platform/resize/plugin.yaml", "{apiVersion: v1, type: postrenderer/v1, name: resize, version: 1.0.0, runtime: subprocess,\n"+
				"runtimeConfig: {platformCommand: [{command: '${HELM_PLUGIN_DIR}/run'}]}}")
			u.must("helm", "plugin", "install", "./platform/resize")
		}
		repository := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(u.dir, "served"))))
		t.Cleanup(repository.Close)
		u = u.with("HELM_REPOSITORY_CONFIG=repositories.yaml")
		require.Zero(t, u.shell("helm package app -d served; helm repo index served; helm repo add ours "+repository.URL).status)
		u.write("platform/list.yaml", "releases: [{name: a, chart: local, args: [--post-renderer, "+renderer+"]}, {name: b, chart: ours/app}]")
		assert.Regexp(t, `(?s)size: large.*colour: blue`, u.must("helm", "diff2", "batch", "platform/list.yaml", "--concurrency", "1"))
	})
}

// TestConcurrentBatch is the one that CI also runs under -race.
func TestConcurrentBatch(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		named := strings.NewReplacer("name: web}", "name: {{ .Release.Name }}}", "name: w}", "name: {{ .Release.Name }}}", "name: config}", "name: {{ .Release.Name }}}")
		u.chart("old", named.Replace(deployment), named.Replace(configMap))
		u.chart("new", named.Replace(edit(deployment, "web:1", "web:2")), named.Replace(service), named.Replace(widget),
			`{apiVersion: v1, kind: Secret, metadata: {name: {{ .Release.Name }}}, stringData: {a: "{{ dig "a" (randAlpha 9) (lookup "v1" "Secret" .Release.Namespace "none") }}"}}`)
		u.chart("crds", definition)
		list := "releases:\n- {name: crds, chart: crds}\n- {name: r0, installed: false}\n"
		for i := range 8 {
			if i < 3 {
				u.must("helm", "install", fmt.Sprint("r", i), "old")
			}
			list += fmt.Sprintf("- {name: r%d, chart: new, needs: [crds]}\n", i+1)
		}
		u.write("list.yaml", list)
		batch := []string{"helm", "diff2", "batch", "list.yaml", "--three-way-merge", "--check-permissions", "--fail-on", "blocker", "--detailed-exitcode", "-o", "markdown"}
		u = u.with("GORACE=halt_on_error=1")
		assert.Equal(t, u.expect(2, append(batch, "--concurrency", "1")...).stdout, u.expect(2, batch...).stdout)
	})
}
