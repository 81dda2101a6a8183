package flux

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
)

func running(name, tag, args string) string {
	return fmt.Sprintf("---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s, namespace: flux-system}, "+
		"spec: {template: {spec: {containers: [{name: manager, image: 'registry.example.com:5000/%[1]s:%s', args: [%s]}]}}}}\n", name, tag, args)
}

func instance(spec string) string { return declare(kindFluxInstance, "flux", "spec: {"+spec+"}") }

func TestStrictSubstitutionFollowsTheController(t *testing.T) {
	const gate = "--feature-gates=StrictPostBuildSubstitutions="
	patched := "kustomize: {patches: [{target: {kind: Deployment, name: kustomize-.*}, " +
		"patch: '- {op: add, path: /spec/template/spec/containers/0/args/-, value: " + gate + "false}'}]}"
	for name, c := range map[string]struct {
		declared, live string
		strict         bool
	}{
		"nothing tells":             {strict: true},
		"an older one":              {declared: running(kustomizeController, "v1.8.5", "")},
		"with a digest":             {declared: running(kustomizeController, "v1.8.5-fips@sha256:0123", "")},
		"with the gate":             {declared: running(kustomizeController, "v1.8.5", gate+"true"), strict: true},
		"a new one without it":      {declared: running(kustomizeController, "v1.9.0", "--feature-gates, 'A=true,StrictPostBuildSubstitutions=false'")},
		"in the cluster":            {live: running(kustomizeController, "v1.8.5", "")},
		"which the commit upgrades": {declared: running(kustomizeController, "v1.9.0", ""), live: running(kustomizeController, "v1.8.5", ""), strict: true},
		"an instance of 2.8":        {declared: instance("distribution: {version: 2.8.x}")},
		"an instance of any":        {declared: instance("distribution: {version: 2.x}"), strict: true},
		"a patched instance":        {declared: instance("distribution: {version: 2.x}, " + patched)},
		"the chart of an instance":  {declared: releasing("flux", "values: {instance: {distribution: {version: v2.7.3}}}")},
	} {
		all := files{
			"cluster/all.yaml": applying("apps", "postBuild: {substitute: {a: b}}") + applying("system", "") + chartRepository(),
			"system/all.yaml":  c.declared, "apps/all.yaml": releasing("one", "values: {a: 'x${none}'}") + releasing("two", "values: {a: 'x${none}'}"),
		}.read(t, clusterOf(t, c.live))
		assert.Equal(t, c.strict, all["Kustomization apps"].Unrenderable != nil, name)
		// One cause is one error.
		_, isListed := all["HelmRelease one"]
		assert.Equal(t, !c.strict, isListed, name)
	}
}

func TestHelmFollowsTheController(t *testing.T) {
	type behaviour struct {
		helm3, postRendersHooks bool
		serverSide              string
	}
	for declared, want := range map[string]behaviour{
		running(helmController, "v1.4.5", ""):                                      {helm3: true, serverSide: "false"},
		running(helmController, "v1.5.3", ""):                                      {postRendersHooks: true, serverSide: "true"},
		running(helmController, "v1.5.5", ""):                                      {serverSide: "true"},
		running(helmController, "v1.6.2", ""):                                      {postRendersHooks: true, serverSide: "true"},
		running(helmController, "v1.6.2", "--feature-gates=UseHelm3Defaults=true"): {serverSide: "false"},
		instance("distribution: {version: 2.7.x}"):                                 {helm3: true, serverSide: "false"},
	} {
		all := withRelease("", declared).read(t, nil)
		release := all["HelmRelease web"].Release
		assert.Equal(t, want, behaviour{release.RunsHelm3, all.chart(t).PostRendersHooks, release.OnInstall.ServerSide}, declared)
	}
}

func TestReferencesAcrossNamespaces(t *testing.T) {
	far := declare(kindKustomization, "apps", "spec: {path: apps, sourceRef: {kind: GitRepository, name: flux-system, namespace: far}}")
	stops := func(declared string) []byflux.Stop {
		return files{"cluster/all.yaml": far + declared, "apps/a.yaml": ""}.read(t, nil)["Kustomization apps"].Kustomization.Stops
	}
	assert.Empty(t, stops(running(kustomizeController, "v1.9.4", "--no-cross-namespace-refs=false")))
	assert.Len(t, stops(running(kustomizeController, "v1.9.4", "--no-cross-namespace-refs")), 1)
	assert.Len(t, stops(instance("cluster: {multitenant: true}")), 1)
}

func TestWhatFluxsOwnAPIRefuses(t *testing.T) {
	const definition = `---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: helmreleases.helm.toolkit.fluxcd.io},
  spec: {group: helm.toolkit.fluxcd.io, scope: Namespaced, names: {kind: HelmRelease, plural: helmreleases}, versions: [{name: v2, served: true,
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {own: {type: string}}}}}}}]}}
`
	const old = "{apiVersion: helm.toolkit.fluxcd.io/v2beta2, kind: HelmRelease, spec: {interval: 1m}}"
	for _, c := range []struct{ declared, object, want string }{
		{"", releasing("web", "interval: 1h30m, upgrade: {crds: Skip}"), `^\[\]$`},
		{"", releasing("web", ""), "spec.interval: Required"},
		{"", releasing("web", "interval: 1d, upgrade: {crds: Replace}, valuesFrom: [{kind: Secret}]"), "valuesFrom.name: Required.*interval.*duration.*upgrade.crds"},
		{"", applying("apps", "interval: 1m"), "spec.prune: Required"},
		{definition, declare(kindHelmRelease, "web", "spec: {own: a}"), `^\[\]$`},
		{definition, declare(kindHelmRelease, "web", "spec: {other: a}"), "unknown field"},
		{running(helmController, "v1.4.0", ""), old, `^\[\]$`},
		{running(helmController, "v1.5.0", ""), old, "no longer serves"},
	} {
		top := files{"cluster/all.yaml": chartRepository() + c.declared}.read(t, nil)["Kustomization flux-system"]
		require.NotNil(t, top.Kustomization.Refuses)
		assert.Regexp(t, c.want, fmt.Sprint(top.Kustomization.Refuses(parse(t, c.object))), c.object)
	}
}
