package e2e

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

// terraformPlan writes plan.json, with one change to the release web and one to another resource. The attributes are those of the
// provider 3.1, and more are JSON without the braces.
func (u *user) terraformPlan(actions, before, after, configuration string) {
	attributes := func(more string) string {
		return `{"name": "web", "namespace": "@NS@", "chart": "./chart", "take_ownership": false, "metadata": {"revision": 1, "version": "1.0.0"}, ` + more + "}"
	}
	u.write("plan.json", fmt.Sprintf(`{"format_version": "1.2", "planned_values": {}, "configuration": {%s}, "resource_changes": [
		{"address": "helm_release.web[\"a\"]", "mode": "managed", "type": "helm_release", "change": {"actions": [%s], "before": %s, "after": %s,
		 "before_sensitive": {"values": [true]}, "after_sensitive": {"values": [true]}}},
		{"address": "aws_iam_role.a", "mode": "managed", "type": "aws_iam_role", "change": {"actions": ["create"]}}]}`,
		configuration, actions, attributes(before), attributes(after)))
}

// TestTerraform has what needs a cluster and no Terraform. TestTerraformOracle has the real one.
func TestTerraform(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	const settings = `{apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {helm: "{{ .Capabilities.HelmVersion.Version | trunc 2 }}",
  a: {{ .Values.a | quote }}, b: "url/{{ .Values.b }}", c: {{ .Values.c | default "" | b64enc | quote }}}}
{{ if .Values.refuse }}{{ fail (toJson .Values) }}{{ end }}`
	u.chart("chart", settings, claim)
	u.must(world.helm3.path, "install", "web", "./chart", "--set", "a="+canary+"a1,b="+canary+"b1,c="+canary+"c1")
	values := func(generation int, more string) string {
		return fmt.Sprintf(`"values": ["{a: %[1]sa%[2]d%[3]s}"], "set_sensitive": [{"name": "b", "value": "%[1]sb%[2]d"}], "set_wo_revision": 1`, canary, generation, more)
	}
	batch := []string{"batch", "--terraform", "plan.json", "--fail-on", "blocker,data-loss"}
	piped := func(flags string) result { return u.shell("helm diff2 batch --terraform - " + flags + " < plan.json") }
	assertNoLeak := func(r result) {
		assert.NotContains(t, r.String(), canary)
		assert.NotContains(t, r.String(), base64.StdEncoding.EncodeToString([]byte(canary))[:8])
	}

	u.terraformPlan(`"no-op"`, values(1, ""), values(1, ""), "")
	kept := u.plan(batch...)
	assert.Equal(t, plan.Unchanged, kept.Status)
	assert.Empty(t, codes(kept, plan.Warning))
	assert.Equal(t, []string{"other-resources"}, codes(kept, plan.Note))
	u.chart("chart", settings, claim, extraMap)
	assert.Equal(t, []string{"not-applied"}, codes(u.plan(batch...), plan.Warning))

	u.terraformPlan(`"update"`, values(1, ""), values(2, ""), "")
	assert.Equal(t, []string{"values-dropped"}, codes(u.plan(batch...), plan.Warning))
	assert.Contains(t, piped("--show-secrets").stdout, canary+"a2")
	for _, format := range []string{"diff", "simple", "template", "json", "yaml", "unified", "structured", "dyff", "review", "markdown", "html", "plan"} {
		r := piped("--detailed-exitcode --debug --output " + format)
		require.Equal(t, 2, r.status, r)
		assertNoLeak(r)
	}
	assertNoLeak(piped("--three-way-merge"))
	u.terraformPlan(`"update"`, values(1, ", refuse: true"), values(2, ", refuse: true"), "")
	for _, flags := range []string{"", "--output markdown", "--dry-run=client"} {
		failed := piped(flags)
		assert.Equal(t, 1, failed.status, failed)
		assertNoLeak(failed)
	}

	u.terraformPlan(`"delete", "create"`, values(1, ""), values(1, ""), "")
	assert.Contains(t, codes(u.plan(batch...), plan.Warning), "data-loss")

	u.terraformPlan(`"create"`, values(1, ""), values(1, ""), "")
	taken := u.plan(batch...)
	require.Equal(t, []string{"release-state"}, codes(taken, plan.Blocker))
	assert.Contains(t, taken.Findings[0].Fix, `terraform import 'helm_release.web["a"]' `+u.namespace+"/web")

	// A resource that has left the configuration is looked for in the context of each provider.
	u.terraformPlan(`"delete"`, values(1, ""), values(1, ""), `"provider_config": {"helm.edge": {"name": "helm", "alias": "edge"}, "helm": {"name": "helm"}}`)
	assert.Contains(t, u.plan(batch...).Error, "cannot tell in which cluster")
	u.script(`cp "$KUBECONFIG" kubeconfig; export KUBECONFIG=kubeconfig; kubectl config rename-context "$(kubectl config current-context)" far`)
	u = u.with("KUBECONFIG=kubeconfig")
	batch = append(batch, "--terraform-context", "edge=far")
	assert.Equal(t, []string{"data-loss"}, codes(u.plan(batch...), plan.Warning))
	u.must("helm", "uninstall", "web")
	assert.Contains(t, u.plan(batch...).Error, "0 clusters have its release")
	assert.Contains(t, u.plan(append(batch, "--terraform-context", "helm_release.web=far")...).Error, `the context "far" has no release`)
}
