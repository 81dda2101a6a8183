package flux

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/kustomize"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

func withRelease(spec string, more ...string) files {
	return files{"cluster/all.yaml": chartRepository() + releasing("web", spec) + strings.Join(more, "")}
}

func TestReleaseNames(t *testing.T) {
	for spec, want := range map[string][3]string{
		"":                      {"web", "flux-system", "flux-system"},
		"targetNamespace: shop": {"shop-web", "shop", "flux-system"},
		"targetNamespace: shop, releaseName: a, storageNamespace: b": {"a", "shop", "b"},
		"releaseName: " + strings.Repeat("a", 53):                    {strings.Repeat("a", 53), "flux-system", "flux-system"},
		"targetNamespace: " + strings.Repeat("a", 50):                {strings.Repeat("a", 40) + "-6acc2a12b5df", strings.Repeat("a", 50), "flux-system"},
	} {
		entry := withRelease(spec).read(t, nil)["HelmRelease web"]
		assert.Equal(t, want, [3]string{entry.Name, entry.Namespace, entry.Release.StorageNamespace})
	}
}

func TestReleaseRules(t *testing.T) {
	rules := func(spec string) *byflux.HelmRelease {
		got := withRelease(spec).read(t, nil)["HelmRelease web"].Release
		assert.Equal(t, "web", got.CRDLabels["helm.toolkit.fluxcd.io/name"])
		got.PostRendering, got.CRDLabels = "", nil
		return got
	}
	waits := deploy.Wait{Waiter: deploy.Watcher, ForJobs: true}
	assert.Equal(t, &byflux.HelmRelease{
		Cascades: true, CombinesHooks: true, VersionAssumed: true,
		StorageNamespace: "flux-system", HistoryMax: 5,
		OnInstall: byflux.Action{ServerSide: "true", TakeOwnership: true, CRDs: deploy.CreateCRDs, Wait: waits},
		OnUpgrade: byflux.Action{ServerSide: "auto", TakeOwnership: true, CRDs: deploy.CreateCRDs, Wait: waits},
	}, rules("install: {createNamespace: true}"))
	assert.Equal(t, &byflux.HelmRelease{
		Suspended: true, CreateNamespace: true, UninstallsOnFailure: true,
		StorageNamespace: "flux-system", PreserveValues: true, Force: true, RenamesChartInPlace: true, UninstallsWithoutHooks: true,
		OnInstall: byflux.Action{ServerSide: "false", NoHooks: true, TakeOwnership: true, CRDs: deploy.SkipCRDs},
		OnUpgrade: byflux.Action{ServerSide: "false", CRDs: deploy.ReplaceCRDs, Wait: deploy.Wait{Waiter: deploy.Poller, RollsBack: true}},
	}, rules(`suspend: true, maxHistory: 0, targetNamespace: shop, uninstall: {disableHooks: true}, postRenderStrategy: separate, waitStrategy: {name: legacy},
  install: {createNamespace: true, serverSideApply: false, disableHooks: true, crds: Skip, disableWait: true},
  upgrade: {serverSideApply: disabled, disableTakeOwnership: true, crds: CreateReplace, preserveValues: true, force: true, chartNameChangeStrategy: InPlaceUpdate,
    disableWaitForJobs: true, remediation: {retries: 1, strategy: uninstall}}`))

	withDefaults := files{"cluster/all.yaml": strings.Replace(withRelease("")["cluster/all.yaml"], "chart: web,", "chart: web, valuesFiles: [a.yaml],", 1)}
	assert.NotEqual(t, withRelease("").read(t, nil)["HelmRelease web"].Release.PostRendering, withDefaults.read(t, nil)["HelmRelease web"].Release.PostRendering)

	below := files{"cluster/all.yaml": chartRepository() + applying("apps", "suspend: true"), "apps/web.yaml": releasing("web", "kubeConfig: {secretRef: {name: edge}}")}
	entry := below.read(t, nil)["HelmRelease web"]
	assert.True(t, entry.Release.IsHeldBack())
	assert.False(t, entry.Release.Suspended)
	assert.Equal(t, "flux-system/edge", entry.Cluster)
}

func TestTheClusterTellsWhatIsDeployed(t *testing.T) {
	live := clusterOf(t, releasing("web", "releaseName: next")+"status: {storageNamespace: records, history: [{name: old, namespace: shop}]}")
	deployed := withRelease("").read(t, live)["HelmRelease web"].Release.Live
	assert.Equal(t, []string{"old", "shop", "records"}, []string{deployed.Name, deployed.Namespace, deployed.StorageNamespace})
	assert.Nil(t, withRelease("").read(t, cluster{})["HelmRelease web"].Release.Live)
}

func TestValues(t *testing.T) {
	held := configMap("map", `{values.yaml: "a: {b: map, c: map}\nlist: [1, 2]", number: "5", quoted: "'5'", commas: "x,y", text: "no map"}`) +
		declare(kindSecret, "secret", `stringData: {values.yaml: "a: {c: secret}", word: hunter2}`)
	const fromMap, fromSecret = "{kind: ConfigMap, name: map", "{kind: Secret, name: secret"
	for name, c := range map[string]struct {
		from, values, want, failure string
		secrets                     []string
	}{
		"in order":           {from: fromMap + "}, " + fromSecret + "}", values: "list: [3]", want: "{a: {b: map, c: secret}, list: [3]}", secrets: []string{"secret"}},
		"path":               {from: fromMap + ", valuesKey: number, targetPath: 'x.list[1]'}", want: "{x: {list: [null, 5]}}"},
		"quoted":             {from: fromMap + ", valuesKey: quoted, targetPath: x}", want: "{x: '5'}"},
		"literal":            {from: fromMap + ", valuesKey: commas, targetPath: x, literal: true}", want: "{x: 'x,y'}"},
		"path over values":   {from: fromSecret + ", valuesKey: word, targetPath: a.b}", values: "a: {b: inline}", want: "{a: {b: hunter2}}", secrets: []string{"hunter2"}},
		"values over a path": {from: fromMap + ", valuesKey: number, targetPath: a}", values: "a: inline", want: "{a: inline}"},
		"optional key":       {from: fromMap + ", valuesKey: none, optional: true}", want: "{}"},
		"missing key":        {from: fromMap + ", valuesKey: none}", failure: "has no key none"},
		"commas":             {from: fromMap + ", valuesKey: commas, targetPath: x}", failure: "literal: true"},
		"no map":             {from: fromSecret + ", valuesKey: word}", failure: "no map in YAML"},
		"only in cluster":    {from: "{kind: Secret, name: far, valuesKey: pass, targetPath: x}, {kind: Secret, name: far}", want: "{x: unknown-pass}"},
	} {
		t.Run(name, func(t *testing.T) {
			all := withRelease("valuesFrom: ["+c.from+"], values: {"+c.values+"}", held).read(t, nil)
			entry := all["HelmRelease web"]
			if c.failure != "" {
				require.ErrorContains(t, entry.Unrenderable, c.failure)
				assert.NotContains(t, entry.Unrenderable.Error(), "hunter2")
				return
			}
			assert.YAMLEq(t, c.want, kustomize.Built{Objects: []map[string]any{all.chart(t).Inline}}.Manifests())
			assert.Equal(t, c.secrets, entry.Secrets)
			assert.Equal(t, name == "only in cluster", len(entry.Unchecked) > 0)
		})
	}
}

func TestValuesFromTheCluster(t *testing.T) {
	live := clusterOf(t, declare(kindSecret, "far", "data: {values.yaml: YTogaHVudGVyMg==}"))
	all := withRelease("valuesFrom: [{kind: Secret, name: far}, {kind: ConfigMap, name: none, optional: true}]").read(t, live)
	assert.Equal(t, map[string]any{"a": "hunter2"}, all.chart(t).Inline)
	assert.Equal(t, []string{"hunter2"}, all["HelmRelease web"].Secrets)
	assert.Empty(t, all["HelmRelease web"].Unchecked)
}

func TestCharts(t *testing.T) {
	const registry = "oci://registry.example.com/charts"
	byRef := func(kind, spec string) string {
		return declare(kindHelmRelease, "web", "spec: {chartRef: {kind: "+kind+", name: it}}") + declare(kind, "it", "spec: {"+spec+"}")
	}
	for declared, want := range map[string]gitops.Chart{
		releasing("web", "") + chartRepository(): {Source: helm.Source{Chart: "web", Repo: "https://charts.example.com", Version: "1.0.0"}},
		releasing("web", "") + declare(kindHelmRepository, "charts", "spec: {type: oci, insecure: true, url: '"+registry+"'}"): {
			Source: helm.Source{Chart: registry + "/web", Version: "1.0.0", PlainHTTP: true},
		},
		byRef(kindOCIRepository, "url: '"+registry+"/web', ref: {tag: 1.0.0_a}"):                    {Source: helm.Source{Chart: registry + "/web", Version: "1.0.0+a"}, DigestAsMetadata: true},
		byRef(kindOCIRepository, "url: '"+registry+"/web', ref: {tag: 1.0.0, semver: 2.x}"):         {Source: helm.Source{Chart: registry + "/web", Version: "2.x"}, DigestAsMetadata: true},
		byRef(kindOCIRepository, "url: '"+registry+"/web', ref: {semver: 2.x, digest: 'sha256:0'}"): {Source: helm.Source{Chart: registry + "/web@sha256:0"}, DigestAsMetadata: true},
		byRef(kindHelmChart, "chart: web, valuesFiles: [a.yaml], ignoreMissingValuesFiles: true, sourceRef: {kind: HelmRepository, name: charts}") + chartRepository(): {
			Source: helm.Source{Chart: "web", Repo: "https://charts.example.com", Version: "*"}, DefaultsFiles: []string{"a.yaml"}, MayLackDefaults: true,
		},
	} {
		got := *files{"cluster/all.yaml": declared}.read(t, nil).chart(t)
		got.Release, got.Namespace, got.Inline, got.PostRender, got.PostRendersHooks = "", "", nil, nil, false
		assert.Equal(t, want, got, declared)
	}
}

func TestPostRendering(t *testing.T) {
	chart := withRelease(`commonMetadata: {labels: {team: common, helm.toolkit.fluxcd.io/name: other}, annotations: {a: b}}, postRenderStrategy: nohooks,
  postRenderers: [{kustomize: {images: [{name: web, newTag: "2"}], patches: [{target: {kind: Pod}, patch: '[{"op": "add", "path": "/metadata/labels", "value": {"team": "patch"}}]'}]}}]`).
		read(t, nil).chart(t)
	const pod = "---\napiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a, image: 'web:1'}]}\n"
	got, err := chart.PostRender(pod)
	require.NoError(t, err)
	assert.YAMLEq(t, `{apiVersion: v1, kind: Pod, spec: {containers: [{name: a, image: 'web:2'}]}, metadata: {name: a, annotations: {a: b},
  labels: {team: common, helm.toolkit.fluxcd.io/name: web, helm.toolkit.fluxcd.io/namespace: flux-system}}}`, got)
	assert.False(t, chart.PostRendersHooks)

	_, err = withRelease("").read(t, nil).chart(t).PostRender(pod + pod)
	assert.ErrorContains(t, err, "Pod a is there twice")
}

func TestWhatOnlyTheClusterHasLeaves(t *testing.T) {
	by := func(owner, object string) string {
		return strings.Replace(object, "metadata: {", "metadata: {labels: {"+byflux.MarkPrefix+"name: "+owner+", "+byflux.MarkPrefix+"namespace: flux-system}, ", 1)
	}
	live := clusterOf(t, by("flux-system", releasing("web", ""))+by("flux-system", applying("gone", "prune: true"))+
		"status: {inventory: {entries: [{id: flux-system_below_helm.toolkit.fluxcd.io_HelmRelease, v: v2}]}}\n"+by("gone", releasing("unlisted", ""))+by("gone", releasing("below", "targetNamespace: shop"))+
		by("flux-system", releasing("suspended", "suspend: true"))+by("flux-system", applying("keeps", ""))+by("keeps", releasing("kept", ""))+by("stranger", releasing("other", "")))
	var leaving []string
	all := withRelease("").read(t, live)
	for _, name := range names(all) {
		if all[name].Absent {
			leaving = append(leaving, all[name].Namespace+"/"+all[name].Name)
		}
	}
	assert.Equal(t, []string{"shop/shop-below", "flux-system/gone"}, leaving)
}

func TestWhatIsNotFollowedIsNamed(t *testing.T) {
	for stream, want := range map[string]string{
		releasing("web", "interval: 1m, postRenderers: [{kustomize: {images: []}}]") + releasing("other", ""): "^$",
		releasing("web", "valueFrom: []"):                                                    "has spec.valueFrom, which helm.toolkit.fluxcd.io/v2 lacks",
		releasing("web", "postRenderers: [{kustomize: {patchesStrategicMerge: []}}]"):        "kustomize.patchesStrategicMerge",
		releasing("web", "") + releasing("other", "releaseName: web"):                        "both make the Helm release web",
		releasing("web", "") + releasing("other", "releaseName: web, storageNamespace: far"): "^$",
	} {
		assert.Regexp(t, want, unchecked(files{"cluster/all.yaml": chartRepository() + stream}.read(t, nil)["HelmRelease web"]))
	}
	all := files{"cluster/all.yaml": applying("apps", "patchesJson6902: []"), "apps/.keep": ""}.read(t, nil)
	assert.Contains(t, unchecked(all["Kustomization apps"]), "has spec.patchesJson6902")
}
