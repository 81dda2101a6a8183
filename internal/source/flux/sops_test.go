package flux

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

func encrypted(data, kind string) string {
	return "'ENC[AES256_GCM,data:" + data + ",iv:aXY=,tag:dGFn,type:" + kind + "]'"
}

func withCiphertext(data string) files {
	const metadata = "sops: {mac: 'ENC[AES256_GCM,data:bWFj,type:str]', lastmodified: '2026-01-01T00:00:00Z'}"
	return files{
		"cluster/all.yaml":        chartRepository() + applying("apps", "decryption: {provider: sops}, targetNamespace: flux-system, postBuild: {substituteFrom: [{kind: Secret, name: vars}]}"),
		"apps/kustomization.yaml": "resources: [all.yaml]\nsecretGenerator: [{name: file, files: [values.yaml], options: {disableNameSuffixHash: true}}]",
		"apps/values.yaml":        "token: " + encrypted(data, "str") + "\nport: " + encrypted("cG9ydA==", "int") + "\n" + metadata,
		"apps/all.yaml": declare(kindSecret, "vars", "stringData: {host: "+encrypted(data, "str")+", plain: text}\n"+metadata) +
			releasing("web", "values: {host: '${host}'}, valuesFrom: [{kind: Secret, name: file}]") + releasing("db", ""),
	}
}

func TestCiphertextGetsPlaceholders(t *testing.T) {
	old, now := withCiphertext("b2xk").read(t, nil), withCiphertext("bmV3").read(t, nil)
	values := now.chart(t).Inline
	assert.Equal(t, []string{"host", "token"}, names(values))
	for name := range values {
		assert.True(t, gitops.IsSOPSPlaceholder(fieldpath.Get[string](values, name)))
		assert.NotEqual(t, old.chart(t).Inline[name], values[name])
	}
	assert.NotEqual(t, old.objects(t, "apps")["Secret vars"], now.objects(t, "apps")["Secret vars"])
	assert.NotContains(t, fmt.Sprint(now.objects(t, "apps"), valuesOf(now.objects(t, "apps")["Secret file"])), "ENC[")
	assert.Contains(t, unchecked(now["HelmRelease web"]), "Secret flux-system/vars is encrypted with SOPS")
	assert.NotEqual(t, old["HelmRelease web"].Inputs, now["HelmRelease web"].Inputs)
	assert.Equal(t, old["HelmRelease db"].Inputs, now["HelmRelease db"].Inputs)
	assert.Empty(t, now["HelmRelease db"].Unchecked)
}

func TestCiphertextIsReadFromTheCluster(t *testing.T) {
	live := clusterOf(t, declare(kindSecret, "vars", "stringData: {host: inner.example.com, plain: stale}")+declare(kindSecret, "file", "stringData: {values.yaml: 'token: hunter2'}"))
	all := withCiphertext("bmV3").read(t, live)
	assert.Equal(t, map[string]any{"host": "inner.example.com", "token": "hunter2"}, all.chart(t).Inline)
	assert.ElementsMatch(t, []string{"inner.example.com", "hunter2"}, all["HelmRelease web"].Secrets)
	assert.Equal(t, map[string]string{"host": "inner.example.com", "plain": "text"}, valuesOf(all.objects(t, "apps")["Secret vars"]))
}
