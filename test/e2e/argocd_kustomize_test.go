package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// TestArgoChartsOfAKustomization starts from what kustomize makes with the real helm, which must be no change.
func TestArgoChartsOfAKustomization(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	u.chart("charts/app", `{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}}, data: {values: {{ toJson .Values | quote }},
  namespace: {{ .Release.Namespace }}, kubernetes: {{ .Capabilities.KubeVersion }}, api: "{{ .Capabilities.APIVersions.Has "given/v1" }}"}}`,
		`{apiVersion: v1, kind: Service, metadata: {name: {{ .Release.Name }}, annotations: {helm.sh/hook: pre-install}}, spec: {ports: [{port: 1}]}}`)
	u.write("charts/app/values.yaml", "{colour: blue, size: {cpu: 1, disk: 2}}")
	u.write("base/file.yaml", "{colour: red, size: {cpu: 2}}")
	u.write("base/more.yaml", "size: {disk: 3}")
	u.write("base/kustomization.yaml", `helmGlobals: {chartHome: ../charts}
helmCharts:
  - {name: app}
  - {name: app, releaseName: own, namespace: other, skipHooks: true, kubeVersion: 1.28.0}
  - {name: app, releaseName: override, valuesFile: file.yaml, valuesInline: {colour: null, size: {cpu: 3}}, additionalValuesFiles: [more.yaml]}
  - {name: app, releaseName: merge, valuesFile: file.yaml, valuesInline: {colour: green, new: 1}, valuesMerge: merge}
  - {name: app, releaseName: replace, valuesFile: file.yaml, valuesInline: {new: 1}, valuesMerge: replace}`)
	u.write("prod/kustomization.yaml", "{resources: [../base], namespace: prod, nameSuffix: -x, labels: [{pairs: {team: a}}]}")

	options := &krusty.Options{LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
	options.PluginConfig.HelmConfig = types.HelmConfig{Enabled: true, Command: world.helm4.path, KubeVersion: "1.30.0", ApiVersions: []string{"given/v1"}}
	objects, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), filepath.Join(u.dir, "prod"))
	require.NoError(t, err)
	built, err := objects.AsYaml()
	require.NoError(t, err)
	u.write("built/all.yaml", string(built))
	u.write("apps/web.yaml", `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web}, spec: {destination: {name: in-cluster, namespace: web},
  source: {repoURL: "https://git.example.com/fleet", path: built}}}`)
	u.commitAll()

	words := []string{"batch", "--argocd", "apps", "--source", "https://git.example.com/fleet=."}
	const builds = "sed -i 's|path: built|path: prod, kustomize: {kubeVersion: 1.30.0, apiVersions: [given/v1]}|' apps/web.yaml"
	u.after(builds, words, "web unchanged")
	u.script(builds)
	u.commitAll()
	u.after("echo text > README.md", words)
	u.after("sed -i s/3/4/ base/more.yaml", words, "web changed change")
	u.after("echo '{{ fail .Release.Name }}' > charts/app/templates/more.yaml", words, "web error")
}
