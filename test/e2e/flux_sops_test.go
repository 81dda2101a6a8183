package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

// Each release takes one encrypted thing that its chart does not show.
func withEncryptedValues(u *user) {
	encrypted := func(data, kind string) string {
		return "'ENC[AES256_GCM,data:" + data + ",iv:aXY=,tag:dGFn,type:" + kind + "]'"
	}
	release := func(name, from string) string {
		return "\n---\n{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: " + name + "}, spec: {valuesFrom: [" + from +
			"], chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: flux-system}}}}}"
	}
	metadata := "\nsops: {mac: " + encrypted("mac", "str") + "}\n"
	u.chart("chart", `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}", labels: {helm.toolkit.fluxcd.io/name: "{{ .Release.Name }}",
  helm.toolkit.fluxcd.io/namespace: "{{ .Release.Namespace }}"}}, data: {colour: "{{ .Values.colour }}"}}`)
	u.write("chart/values.yaml", "word: none\n")
	u.write("cluster/apps.yaml", `{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps, namespace: "@NS@"},
  spec: {path: apps, prune: true, sourceRef: {kind: GitRepository, name: flux-system}, targetNamespace: "@NS@", decryption: {provider: sops}}}`)
	u.write("apps/kustomization.yaml", "resources: [all.yaml]\nconfigurations: [names.yaml]\nsecretGenerator: [{name: file, files: [values.yaml]}]")
	u.write("apps/names.yaml", "nameReference: [{kind: Secret, version: v1, fieldSpecs: [{path: spec/valuesFrom/name, kind: HelmRelease}]}]")
	u.write("apps/values.yaml", "port: "+encrypted("number1", "int")+metadata)
	u.write("apps/all.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: keys}\nstringData:\n  values.yaml: "+encrypted("blob1", "str")+
		"\n  word: "+encrypted("word1", "str")+metadata+release("blob", "{kind: Secret, name: keys}")+release("number", "{kind: Secret, name: file}")+
		release("word", "{kind: Secret, name: keys, valuesKey: word, targetPath: word}"))
}

func statuses(t *testing.T, r result) (changed []string) {
	t.Helper()
	read, err := plan.Read(strings.NewReader(r.stdout))
	require.NoError(t, err, r)
	for _, release := range read.Releases {
		if release.Status != plan.Unchanged {
			changed = append(changed, release.Name+" "+string(release.Status))
		}
	}
	return changed
}

func TestFluxCiphertextInPullRequests(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	withEncryptedValues(u)
	u.commitAll()
	for _, name := range []string{"blob", "number", "word"} {
		u.script("git checkout -q .; sed -i s/" + name + "1/" + name + "2/ apps/*.yaml")
		r := u.run("diff2", "batch", "--flux", "cluster", "--base", "main", "--output", "plan")
		assert.Equal(t, []string{"apps changed", name + " changed"}, statuses(t, r), r)
	}
}

const deployEncrypted = `for kind in helm/HelmRelease/v2 kustomize/Kustomization/v1; do
  IFS=/; set -- $kind; unset IFS; plural=$(echo $2s | tr A-Z a-z)
  echo "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: $plural.$1.toolkit.fluxcd.io},
  spec: {group: $1.toolkit.fluxcd.io, scope: Namespaced, names: {kind: $2, plural: $plural},
    versions: [{name: $3, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}" > "$TMPDIR/crd.yaml"
  kubectl apply --server-side -f "$TMPDIR/crd.yaml"; kubectl wait --for condition=established -f "$TMPDIR/crd.yaml"
done
plain=$TMPDIR/plain; cp -R apps "$plain"; echo 'port: 80' > "$plain/values.yaml"
sed -i "/^sops:/d; s/'ENC.*blob1.*/'colour: red'/; s/'ENC.*word1.*/hunter2/" "$plain/all.yaml"
echo "
namespace: $ns
labels: [{pairs: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: $ns}}]" >> "$plain/kustomization.yaml"
kubectl kustomize "$plain" | kubectl apply --server-side --field-manager kustomize-controller -f -
kubectl create -f cluster/apps.yaml
file=$(kubectl get secrets -o name | grep -o 'file-.*')
kubectl patch kustomization apps --type merge -p "status: {lastAppliedRevision: 'main@sha1:$(git rev-parse HEAD)', inventory: {entries: [{id: ${ns}_${file}__Secret}]}}"
helm install blob chart --set colour=red; helm install number chart -f "$plain/values.yaml"; helm install word chart --set word=hunter2`

func TestFluxCiphertextAgainstACluster(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	withEncryptedValues(u)
	u.script("git init -q -b main; git config user.name a; git config user.email a@example.com")
	u.commitAll()
	u.script(`ns=$(grep -o 'namespace: "[^"]*' cluster/apps.yaml | cut -d'"' -f2)` + "\n" + deployEncrypted)
	words := []string{"diff2", "batch", "--flux", "cluster", "--output", "plan"}
	// The first is the top, whose label the live Kustomization lacks.
	r := u.run(words...)
	assert.Empty(t, statuses(t, r)[1:], r)
	for _, name := range []string{"blob", "number", "word"} {
		u.script("git checkout -q .; sed -i s/" + name + "1/" + name + "2/ apps/*.yaml")
		r = u.run(words...)
		assert.Equal(t, []string{"apps changed", name + " changed"}, statuses(t, r)[1:], r)
	}
	u.script(`kubectl patch kustomization apps --type merge -p 'status: {lastAppliedRevision: null}'`)
	r = u.expect(3, append(words, "--fail-on", "not-checked")...)
	assert.Contains(t, r.stdout, "A change of them would not show")
}
