package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/output/forge/forgetest"
)

func inArgoExample(t *testing.T) *user {
	t.Helper()
	u := inRepository(t, world.helm4)
	u.script(`cp -R "$ROOT/examples/argocd/." .`)
	u.commitAll()
	return u
}

func TestArgoManual(t *testing.T) {
	t.Parallel()
	r := inArgoExample(t).shell(blocks(t, "docs/argocd.md", "sh")[0])
	assert.Zero(t, r.status, r)
	assert.Equal(t, blocks(t, "docs/argocd.md", "text")[0], r.stdout)
}

func TestArgoPullRequests(t *testing.T) {
	t.Parallel()
	u, words := inArgoExample(t), []string{"batch", "--argocd", "apps"}
	u.must("git", "remote", "add", "origin", "git@git.example.com:fleet.git")
	u.after("echo text > README.md", words)
	u.after("sed -i s/2.4/2.5/ charts/web/Chart.yaml", words, "web-prod changed change [restarts]", "web-staging changed change [restarts]")
	u.after("mv environments/prod environments/live", words, "web-live changed add add", "web-prod changed remove remove [data-loss]")
	u.after("rm apps/platform.yaml", words, "root changed remove", "platform changed orphan [orphan]")
	u.after(`sed -i 's|^metadata:|&\n  annotations: {argocd.argoproj.io/hook: Skip}|' platform/priority.yaml`, words, "platform unchanged")
	const prunes = "printf '  syncPolicy: {automated: {prune: true, allowEmpty: %s}}\\n' >> apps/platform.yaml; echo 'resources: []' > platform/kustomization.yaml"
	u.after(fmt.Sprintf(prunes, "false"), words, "root changed change", "platform changed orphan [orphan]")
	u.after(fmt.Sprintf(prunes, "true"), words, "root changed change", "platform changed remove")
	const follows = "sed -i 's|^    path:|    targetRevision: %s\\n&|' apps/platform.yaml"
	u.after(fmt.Sprintf(follows, "main"), words, "root changed change", "platform unchanged")
	u.must("git", "branch", "stable")
	u.after(fmt.Sprintf(follows, "stable"), words, "root changed change", "platform unchanged")
	// What a set that cannot be expanded would make has not left.
	u.after("sed -i 's/- git:/- scmProvider:/' apps/web.yaml", words, "root changed change", "web error")

	u.script(`printf '      ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]\n' >> apps/web.yaml`)
	u.commitAll()
	u.after("sed -i 's/replicas: 2/replicas: 3/' environments/prod/values.yaml", words, "web-prod unchanged [not-applied]")
}

func TestArgoComment(t *testing.T) {
	t.Parallel()
	server := forgetest.GitHub(t)
	u := inGitHubJob(inArgoExample(t), server, "acme/shop")
	u.script(`git remote add origin git@git.example.com:fleet.git; echo .home >> .git/info/exclude
sed -i 's/replicas: 2/replicas: 3/' environments/prod/values.yaml; echo 'token: canary' > job.yaml`)
	words := []string{"diff2", "batch", "--argocd", "apps", "--base", "main", "--comment", "--detailed-exitcode"}
	u.expect(2, words...)
	assert.Regexp(t, `(?s)web-prod.*\+ +replicas: 3`, server.By(server.Author))

	u.script(`sed -i 's|- /{{.*|- /job.yaml|' apps/web.yaml`)
	u.expect(1, words...)
	require.Len(t, server.By(server.Author), 1)
	assert.Contains(t, server.By(server.Author)[0], "does not track")
	assert.NotContains(t, server.By(server.Author)[0], "canary")
}

func TestArgoNamesChartsThatItHasNotSearched(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	u.chart("fleet", `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: child, namespace: argocd, labels: {size: "{{ .Values.size }}"}},
  spec: {destination: {name: in-cluster, namespace: web}, source: {repoURL: "https://git.example.com/fleet", path: web}}}`)
	u.write("fleet/Chart.yaml", "{apiVersion: v2, name: fleet, version: 1.0.0}")
	served := t.TempDir()
	server := httptest.NewServer(http.FileServer(http.Dir(served)))
	t.Cleanup(server.Close)
	u.script("helm package fleet -d " + served + "; helm repo index " + served + "; rm -r fleet; git remote add origin git@git.example.com:fleet.git")
	u.write("web/web.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {colour: blue}}")
	u.write("apps/root.yaml", `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: root, annotations: {}}, spec: {destination: {name: in-cluster, namespace: web},
  source: {repoURL: "`+server.URL+`", chart: fleet, targetRevision: 1.0.0, helm: {values: "size: small"}}}}`)
	u.commitAll()
	words := []string{"batch", "--argocd", "apps"}
	const childsEdit = "sed -i s/blue/red/ web/web.yaml"
	assert.Empty(t, u.after("echo text > README.md", words).Releases[0].Findings)
	assert.Regexp(t, "web/web.yaml has changed.*root", u.after(childsEdit, words).Releases[0].Findings)
	assert.Regexp(t, "app-of-apps.*child", u.after("sed -i s/small/large/ apps/root.yaml", words, "root changed change [not-checked]").Releases[0].Findings)

	u.script(`sed -i 's|annotations: {}|annotations: {helm-diff2/app-of-apps: "true"}|' apps/root.yaml`)
	u.commitAll()
	u.after(childsEdit, words, "child changed change")
}

const argoApplication = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: "@NS@", namespace: argocd}
spec:
  destination: {name: in-cluster, namespace: "@NS@"}
  syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true], managedNamespaceMetadata: {labels: {team: a}}}
  sources:
    - {repoURL: "https://git.example.com/fleet", ref: fleet}
    - repoURL: https://git.example.com/fleet
      path: chart
      helm:
        releaseName: web
        valueFiles: [$fleet/values.yaml]
        valuesObject: {large: 10000000, both: inline}
        parameters: [{name: list, value: "a,b"}, {name: number, value: "1"}, {name: text, value: "1", forceString: true}]
        fileParameters: [{name: file, path: /values.yaml}]
    - repoURL: https://git.example.com/fleet
      path: base
      kustomize: {namePrefix: x-, images: ["web=mirror/web:2"], replicas: [{name: web, count: 3}], commonLabels: {team: a}}
`

// TestArgoAgainstACluster applies what the real helm and kustomize make, as Argo CD would.
func TestArgoAgainstACluster(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	u.write("apps/web.yaml", argoApplication)
	u.write("values.yaml", "both: file\nonly: file\n")
	u.chart("chart", `{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}}, data: {
		values: {{ toJson .Values | quote }}, large: "{{ .Values.large }}", install: "{{ .Release.IsInstall }}"}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: hook, annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-succeeded}}}`)
	u.write("base/kustomization.yaml", "resources: [web.yaml]\n")
	u.write("base/web.yaml", `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}}}`)
	u.write("edited/kustomization.yaml", `{resources: [../base], namePrefix: x-, images: [{name: web, newName: mirror/web, newTag: "2"}],
  replicas: [{name: web, count: 3}], labels: [{pairs: {team: a}, includeSelectors: true}]}`)
	u.script(`echo '{large: 10000000, both: inline}' > inline.yaml
helm template web chart --no-hooks -f values.yaml -f inline.yaml --set 'list=a\,b' --set number=1 --set-string text=1 --set-file file=values.yaml | kubectl -n $NS apply -f -
kubectl kustomize edited | kubectl -n $NS apply -f -
kubectl label namespace $NS team=a
kubectl annotate namespace $NS argocd.argoproj.io/sync-options=ServerSideApply=true
kubectl -n $NS annotate configmap web argocd.argoproj.io/tracking-id=$NS:/ConfigMap:$NS/web
kubectl -n $NS annotate deployment x-web argocd.argoproj.io/tracking-id=$NS:apps/Deployment:$NS/x-web`)

	words := []string{"diff2", "batch", "--argocd", "apps", "--source", "https://git.example.com/fleet=.", "--output", "simple", "--detailed-exitcode"}
	u.expect(0, words...)
	u.script("sed -i 's/releaseName: web/releaseName: www/' apps/web.yaml; kubectl -n $NS scale deployment x-web --replicas 1")
	changed := u.expect(2, words...).stdout
	assert.Contains(t, changed, "web, ConfigMap (v1) to be removed")
	assert.Contains(t, changed, "www, ConfigMap (v1) to be added")
	assert.Contains(t, changed, "x-web, Deployment (apps) to be changed")
}
