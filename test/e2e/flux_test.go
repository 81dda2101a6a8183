package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

func inFluxExample(t *testing.T) *user {
	u := inRepository(t, world.helm4)
	u.script(`cp -R "$ROOT/examples/flux/." .`)
	u.commitAll()
	return u
}

func TestFluxManual(t *testing.T) {
	t.Parallel()
	u := inFluxExample(t)
	r := u.shell(blocks(t, "docs/flux.md", "sh")[0])
	assert.Zero(t, r.status, r)
	assert.Equal(t, blocks(t, "docs/flux.md", "text")[0], r.stdout)

	// The example also runs where it lies, in a folder of another repository.
	u.script(`mkdir inner; git mv apps charts clusters infrastructure inner`)
	assert.Contains(t, u.must("diff2", "batch", "--flux", "inner/clusters/prod", "--dry-run"), "shop, shop, Deployment (apps) has been added")
}

func TestFluxPullRequests(t *testing.T) {
	t.Parallel()
	u, words := inFluxExample(t), []string{"batch", "--flux", "clusters/prod"}
	const template = "sed -i 's/image: example.com/image: mirror.example.com/' charts/shop/templates/web.yaml"
	u.after("echo '# a remark' >> apps/base/release.yaml; sed -i 's/$/\r/' apps/prod/*.yaml", words)
	u.after("sed -i s/EUR/CHF/ clusters/prod/apps.yaml", words, "flux-system changed change", "apps changed change", "shop changed change [restarts]")
	u.after(template, words, "shop unchanged [not-applied]")
	u.after(template+"; sed -i s/1.0.0/1.0.1/ charts/shop/Chart.yaml", words, "shop changed change [restarts]")
	u.after("sed -i 's/releaseName: shop/releaseName: store/' apps/base/release.yaml", words,
		"apps changed change", "store changed remove remove add add [renamed] [renamed] [renamed]")
	u.after("sed -i 's/^spec:/&\\n  storageNamespace: flux-system/' apps/base/release.yaml", words, "apps changed change", "shop changed [renamed]")
	moved := u.after("sed -i 's/name: apps/name: programs/' clusters/prod/apps.yaml", words,
		"flux-system changed remove add [renamed]", "programs changed add", "shop changed [renamed]", "apps changed remove [renamed]")
	assert.Contains(t, fmt.Sprint(moved.Releases), "moves from Kustomization flux-system/apps")
	u.after("rm clusters/prod/apps.yaml", words, "flux-system changed remove", "apps changed remove", "shop changed remove remove")
	u.after("echo 'resources: []' > apps/prod/kustomization.yaml; sed -i 's/prune: true/prune: false/' clusters/prod/apps.yaml", words,
		"flux-system changed change", "apps changed remove [not-applied]", "shop changed remove remove [not-applied]")
	u.script("sed -i 's/prune: true/prune: false/' clusters/prod/apps.yaml")
	u.commitAll()
	u.after("echo 'resources: []' > apps/prod/kustomization.yaml", words, "apps changed orphan [orphan]", "shop changed orphan orphan [orphan] [orphan]")
	u.script("sed -i 's/prune: false/prune: true/' clusters/prod/apps.yaml")
	u.commitAll()
	const loose = "echo '{apiVersion: %s, kind: %s, metadata: {name: loose}}' > clusters/prod/loose.yaml"
	u.after(fmt.Sprintf(loose, "v1", "ConfigMap"), words, "flux-system blocked add [rejected]")
	u.after(fmt.Sprintf(loose, "v1", "Namespace"), words, "flux-system changed add")
	u.after(fmt.Sprintf(loose, "example.com/v1", "OfAnyScope"), words, "flux-system changed add")
	// What a Kustomization that fails would declare has not left.
	u.after("echo '[' >> apps/prod/kustomization.yaml", words, "apps error")

	u.unrenderable = []string{"far"}
	u.script("sed s/GitRepository/Bucket/ clusters/prod/infrastructure.yaml | sed 's/name: infrastructure/name: far/' > clusters/prod/far.yaml")
	u.script("sed -i 's,^metadata:,&\\n  annotations: {kustomize.toolkit.fluxcd.io/prune: disabled},' apps/base/release.yaml")
	u.commitAll()
	moved = u.after("sed -i 's/name: apps/name: programs/' clusters/prod/apps.yaml", words,
		"flux-system changed remove add [renamed]", "programs unchanged", "apps changed orphan [orphan]")
	assert.NotContains(t, fmt.Sprint(moved.Releases), "moves from")
	assert.Contains(t, u.expect(0, "diff2", "batch", "--flux", "clusters/prod", "--base", "main").stderr, "Bucket flux-system/flux-system")
	u.after("sed -i 's,./infrastructure,./other,' clusters/prod/far.yaml", words, "flux-system changed change", "far error")
}

// The repository says to Flux what the script says to the real kustomize and Helm.
const (
	fluxEdits = `namePrefix: x-
  images: [{name: web, newTag: "2"}]
  components: [../extra]
  patches: [{target: {kind: HelmRelease}, patch: '[{"op": "add", "path": "/spec/values/colour", "value": "green"}]'}]`
	fluxPatch = `patches: [{target: {kind: ConfigMap}, patch: '[{"op": "add", "path": "/data/patched", "value": "yes"}]'}]`

	fluxTop = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: "@NS@"}
spec:
  path: apps
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
  targetNamespace: "@NS@"
  ` + fluxEdits
	fluxApps = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec:
  chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: flux-system}}}
  valuesFrom: [{kind: Secret, name: outside, valuesKey: token, targetPath: token}]
  values: {count: 10000000}
  postRenderers: [{kustomize: {` + fluxPatch + `}}]
---
{apiVersion: v1, kind: PodTemplate, metadata: {name: plain}, template: {spec: {containers: [{name: web, image: "web:1"}]}}}`
	fluxCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: helmreleases.helm.toolkit.fluxcd.io},
  spec: {group: helm.toolkit.fluxcd.io, scope: Namespaced, names: {kind: HelmRelease, plural: helmreleases},
    versions: [{name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

	deployAsFlux = `kubectl apply -f crd.yaml; kubectl wait --for condition=established -f crd.yaml
kubectl create secret generic outside --from-literal token=hunter2-canary
kubectl kustomize real | kubectl apply --server-side --field-manager kustomize-controller -f -
kubectl get helmrelease x-web -o 'jsonpath={.spec.values}' > values.json
helm install x-web chart -f values.json --set token=hunter2-canary --post-renderer ./rendering/run`
)

func TestFluxAgainstACluster(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm3)
	u.chart("chart", `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}"}, data: {all: "{{ .Values.colour }} {{ .Values.count }} {{ .Values.token }}"}}`)
	for name, text := range map[string]string{
		"crd.yaml": fluxCRD, "cluster/apps.yaml": fluxTop, "apps/all.yaml": fluxApps,
		"extra/kustomization.yaml": "kind: Component\nconfigMapGenerator: [{name: extra, literals: [a=b]}]",
		"real/all.yaml":            fluxApps,
		"real/kustomization.yaml": "  resources: [all.yaml]\n  namespace: '@NS@'\n  " + fluxEdits +
			"\n  labels: [{pairs: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: '@NS@'}}]",
		"rendering/run": "#!/bin/sh\ncat > rendering/all.yaml; kubectl kustomize rendering",
		"rendering/kustomization.yaml": "resources: [all.yaml]\n" + fluxPatch +
			"\nlabels: [{pairs: {helm.toolkit.fluxcd.io/name: x-web, helm.toolkit.fluxcd.io/namespace: '@NS@'}}]",
	} {
		u.write(name, text)
	}
	u.script(deployAsFlux)
	expect := func(format string, want ...string) {
		t.Helper()
		words := []string{"diff2", "batch", "--flux", "cluster", "--three-way-merge", "--output"}
		r := u.run(append(words, "plan")...)
		read, err := plan.Read(strings.NewReader(r.stdout))
		require.NoError(t, err, r)
		// The first is the top, whose Kustomization this cluster has no CRD for.
		assert.Equal(t, want, inLines(read)[1:], r)
		assert.NotContains(t, r.String()+u.run(append(words, format)...).String(), "canary")
	}
	expect("diff", "apps unchanged", "x-web unchanged")
	u.script("sed -i s/green/blue/ cluster/apps.yaml")
	expect("diff", "apps changed change", "x-web changed change")
	u.script("sed -i 's/^spec:/&\\n  releaseName: other/' apps/all.yaml")
	expect("diff", "apps changed change", "other changed add remove [renamed]")
	u.script("sed -i '1,/^---/d' apps/all.yaml")
	expect("markdown", "apps changed remove", "x-web changed remove")
}

func TestFluxDownloadsOnlyWhatChanges(t *testing.T) {
	t.Parallel()
	u, words := inRepository(t, world.helm4), []string{"batch", "--flux", "cluster"}
	site := serveCharts(u, "one", "two")
	oci := "oci://" + site.Listener.Addr().String() + "/charts"
	u.script("for v in 1.0.0 1.1.0; do helm push ../site/two-$v.tgz --plain-http " + oci + "; done")
	const source, release = "apiVersion: source.toolkit.fluxcd.io/v1, kind: ", "apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease"
	u.write("cluster/one.yaml", "{"+source+"HelmRepository, metadata: {name: one, namespace: shop}, spec: {url: '"+site.URL+"'}}\n---\n{"+release+
		", metadata: {name: one, namespace: shop}, spec: {chart: {spec: {chart: one, version: 1.x, sourceRef: {kind: HelmRepository, name: one}}}, values: {colour: red}}}")
	u.write("cluster/two.yaml", "{"+source+"OCIRepository, metadata: {name: two, namespace: shop}, spec: {url: '"+oci+"/two', insecure: true, ref: {tag: 1.0.0}}}\n---\n{"+
		release+", metadata: {name: two, namespace: shop}, spec: {chartRef: {kind: OCIRepository, name: two}}}")
	u.commitAll()
	site.taken()
	read := u.after("sed -i s/red/blue/ cluster/one.yaml", words, "flux-system changed change", "one changed change [version-range]")
	assert.Contains(t, read.Releases[1].Changes[0].BeforeText, "1.1.0 red")
	assert.Equal(t, "/index.yaml /one-1.1.0.tgz ", site.taken())
	read = u.after("sed -i s/1.0.0/1.1.0/ cluster/two.yaml", words, "flux-system changed change", "two changed change")
	assert.Regexp(t, `1\.1\.0\+[0-9a-f]{12} `, read.Releases[2].Changes[0].AfterText)
	assert.NotContains(t, site.taken(), "one")
}
