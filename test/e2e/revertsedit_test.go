package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

func TestRevertsEdit(t *testing.T) {
	t.Parallel()
	const (
		web = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}},
  spec: {containers: [{name: web, image: "web:1", args: [serve], resources: {limits: {memory: 1Gi}}, env: [{name: DEBUG, value: "1"}]}]}}}}`
		login = `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: first-password}}`
		extra = `{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}`
		// The last two commands do what no upgrade undoes.
		hotFixes = `kubectl set image deployment/web web=web:1.1
kubectl set resources deployment/web --limits memory=4Gi
kubectl set env deployment/web DEBUG-
kubectl patch deployment web --type json -p '[{"op":"add","path":"/spec/template/spec/containers/0/args/0","value":"--safe"}]'
kubectl patch secret login -p '{"stringData":{"password":"second-password"}}'
kubectl delete configmap extra
kubectl scale deployment web --replicas 4
kubectl rollout restart deployment web`
		state = `kubectl get deployment/web secret/login configmap/extra --ignore-not-found -o 'jsonpath={..containers}{..password}'`
	)
	underBothHelms(t, func(t *testing.T, u *user) {
		u.chart("app", web, login, extra)
		u.chart("fixed", edit(web, "web:1", "web:1.1", "1Gi", "4Gi", "[serve]", "[--safe, serve]", `, env: [{name: DEBUG, value: "1"}]`, ""), edit(login, "first", "second"))
		shell := func(script string) string {
			r := u.shell(script)
			require.Zero(t, r.status, r)
			return r.stdout
		}
		var force []string
		if u.helm.major >= 4 {
			force = []string{"--force-conflicts"}
		}
		upgrade := func(chart string) []string { return append([]string{"upgrade", "r", chart}, force...) }
		reverted := func(chart string) (planned plan.Release, messages map[string]string) {
			planned, messages = u.plan(append(upgrade(chart), "--fail-on", "blocker")...), map[string]string{}
			for _, finding := range planned.Findings {
				if finding.Code == plan.RevertsEdit {
					messages[finding.Object.Name] = finding.Message
				}
			}
			return planned, messages
		}
		u.must("helm", "install", "r", "app")
		deployed := shell(state)
		shell(hotFixes)
		edited := shell(state)

		planned, messages := reverted("app")
		assert.Equal(t, plan.Unchanged, planned.Status)
		assert.Contains(t, strings.ReplaceAll(messages["web"], "spec.template.spec.containers[name=web].", ""),
			"kubectl-patch set args; kubectl-set set image, resources.limits.memory; someone took out env[name=DEBUG]. No manifest changes")
		assert.Contains(t, messages["login"], "kubectl-patch set data.password.")
		assert.Contains(t, messages["extra"], "It was deleted")
		shown := u.expect(0, append([]string{"helm", "diff2"}, append(upgrade("app"), "--fail-on", "blocker", "--detailed-exitcode")...)...).String()
		assert.Contains(t, shown, "reverts-edit")
		assert.NotRegexp(t, "second-password|c2Vjb25k", shown)

		// The fix: with the same changes in the chart, nothing is told and nothing is undone.
		_, messages = reverted("fixed")
		require.Empty(t, messages)
		u.must(append([]string{"helm"}, upgrade("app")...)...)
		require.Equal(t, deployed, shell(state))
		shell(hotFixes)
		u.must(append([]string{"helm"}, upgrade("fixed")...)...)
		require.Equal(t, edited, shell(state))
	})
}
