package e2e

import (
	"slices"
	"testing"
)

func TestArgoRootChart(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	u.chart("root", `{{ range .Values.apps }}
---
{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: {{ . }}, labels: {team: {{ . }}}, finalizers: [resources-finalizer.argocd.argoproj.io]},
  spec: {destination: {name: in-cluster, namespace: {{ . }}}, source: {repoURL: git@git.example.com/fleet, path: {{ . }}}}}
{{ end }}`)
	u.write("root/values.yaml", "apps: [db]")
	u.write("root/values-prod.yaml", "apps: [db, web]")
	for _, name := range []string{"db", "web"} {
		u.write(name+"/all.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: all}, data: {colour: blue}}")
	}
	u.must("git", "remote", "add", "origin", "https://git.example.com/fleet.git")
	u.commitAll()
	plain := []string{"batch", "--argocd", "root"}
	with := func(flags ...string) []string { return slices.Concat(plain, flags) }
	const dropWeb, paintBoth = "echo 'apps: [db]' > root/values-prod.yaml", "sed -i s/blue/red/ */all.yaml"
	u.after(dropWeb, with("-f", "root/values-prod.yaml"), "web changed remove")
	u.after(paintBoth, with("--set", "apps={db,web}", "-l", "team=web"), "web changed change")
	u.after(dropWeb, plain, "root error")
	u.after(paintBoth, plain, "db changed change", "root error")
	u.unrenderable = []string{"root"}
	u.after("sed -i s/blue/red/ db/all.yaml", plain, "db changed change")
}

func TestArgoDrawsThePasswordsOfAKustomizationsChartAnew(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	u.chart("web/charts/db", "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: {{ randAlphaNum 12 | quote }}}}")
	u.write("web/kustomization.yaml", "{helmCharts: [{name: db}], configMapGenerator: [{name: web, literals: [colour=blue]}], generatorOptions: {disableNameSuffixHash: true}}")
	u.write("apps/web.yaml", `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web},
  spec: {destination: {name: in-cluster, namespace: web}, source: {repoURL: "https://git.example.com/fleet", path: web}}}`)
	u.must("git", "remote", "add", "origin", "https://git.example.com/fleet")
	u.commitAll()
	u.after("sed -i s/blue/red/ web/kustomization.yaml", []string{"batch", "--argocd", "apps"}, "web changed change change")
}
