package flux

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

func TestResourceSets(t *testing.T) {
	named := func(name string) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: '" + name + "'}}"
	}
	provider := func(name, spec string) string {
		return "---\n{apiVersion: fluxcd.controlplane.io/v1, kind: ResourceSetInputProvider, spec: {" + spec + "}, " +
			"metadata: {name: " + name + ", namespace: flux-system, labels: {team: shop}}}\n"
	}
	const two, static = "inputs: [{name: a}, {name: b}], ", "type: Static, defaultValues: {name: c}"
	byName := "resources: [" + named("<< inputs.name >>") + "]"
	for name, c := range map[string]struct {
		spec, beside, live, failure string
		want                        []string
	}{
		"no inputs":       {spec: "resources: [" + named("one") + "]", want: []string{"one"}},
		"each input":      {spec: two + "resources: [" + named("<< inputs.name >>") + ", " + named("shared") + "]", want: []string{"a", "b", "shared"}},
		"steps":           {spec: two + "steps: [{name: first, " + byName + "}]", want: []string{"a", "b"}},
		"a template":      {spec: two + `resourcesTemplate: "<< if eq inputs.name \"a\" >>` + named("<< inputs.provider.name >>") + `<< end >>"`, want: []string{"set"}},
		"functions":       {spec: "inputs: [{name: My Shop}], resources: [" + named(`<< inputs.name | slugify >>-<< get inputs "n" | default 1 >>`) + "]", want: []string{"my-shop-1"}},
		"a provider":      {spec: two + "inputsFrom: [{name: more}], " + byName, beside: provider("more", static), want: []string{"a", "b", "c"}},
		"by its labels":   {spec: "inputsFrom: [{selector: {matchLabels: {team: shop}}}], " + byName, beside: provider("more", static), want: []string{"c"}},
		"permutations":    {spec: two + "inputStrategy: {name: Permute}, inputsFrom: [{name: one-more}], resources: [" + named("<< inputs.set.name >><< inputs.one_more.name >>") + "]", beside: provider("one-more", static), want: []string{"ac", "bc"}},
		"a service":       {spec: "inputsFrom: [{name: pulls}], " + byName, beside: provider("pulls", "type: GitHubPullRequest"), failure: "only a cluster"},
		"in the cluster":  {spec: "inputsFrom: [{name: pulls}], " + byName, live: declare(kindInputProvider, "pulls", "status: {exportedInputs: [{name: d}]}"), want: []string{"d"}},
		"a checksum":      {spec: "resources: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {fluxcd.controlplane.io/checksumFrom: Secret/shop/b}}}]", want: []string{"a"}},
		"a missing input": {spec: "inputs: [{other: a}], " + byName, failure: `no entry for key "name"`},
		"the environment": {spec: "resources: [" + named(`<< env "HOME" >>`) + "]", failure: `"env" not defined`},
		"an excluded one": {spec: "resources: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {fluxcd.controlplane.io/reconcile: disabled}}}]"},
	} {
		t.Run(name, func(t *testing.T) {
			all := files{"cluster/all.yaml": declare(kindResourceSet, "set", "spec: {"+c.spec+"}") + c.beside}.read(t, clusterOf(t, c.live))
			if c.failure != "" {
				require.ErrorContains(t, all["ResourceSet set"].Unrenderable, c.failure)
				return
			}
			var got []string
			for _, name := range names(objectsOf(t, all.part(t, "ResourceSet set").Manifests)) {
				got = append(got, name[len("ConfigMap "):])
			}
			assert.Equal(t, c.want, got)
			assert.Equal(t, name == "a checksum", strings.Contains(fmt.Sprint(all["ResourceSet set"].Unchecked), "checksumFrom"))
		})
	}
}

func TestTenantsOfTheOperator(t *testing.T) {
	repository := files{
		"cluster/flux.yaml": instance("sync: {kind: OCIRepository, name: fleet, url: 'oci://registry.example.com/fleet', ref: latest, path: cluster}") +
			configMap("settings", "{colour: red}") + declare(kindResourceSet, "tenants", `spec:
  inputs: [{tenant: shop}]
  resources:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: copy, namespace: << inputs.tenant >>, annotations: {fluxcd.controlplane.io/copyFrom: flux-system/settings}}}
    - apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      metadata: {name: << inputs.tenant >>, namespace: << inputs.tenant >>}
      spec:
        path: tenants/<< inputs.tenant >>
        sourceRef: {kind: OCIRepository, name: fleet, namespace: flux-system}
        postBuild: {substituteFrom: [{kind: ConfigMap, name: copy}]}`),
		"tenants/shop/a.yaml": configMap("a", "{colour: '${colour}'}"),
	}
	all := repository.read(t, nil)
	assert.Equal(t, []string{"Kustomization fleet", "Kustomization shop", "ResourceSet tenants"}, names(all))
	assert.Equal(t, "red", fieldpath.Get[string](all.objects(t, "shop")["ConfigMap a"], "data", "colour"))
	edited := repository.with(files{"tenants/shop/a.yaml": configMap("a", "{}")}).read(t, nil)
	assert.NotEqual(t, all["Kustomization shop"].Inputs, edited["Kustomization shop"].Inputs)
	assert.Equal(t, all["ResourceSet tenants"].Inputs, edited["ResourceSet tenants"].Inputs)
}
