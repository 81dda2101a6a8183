package admission

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPoliciesThatCannotBeUsed(t *testing.T) {
	const policy = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: few}, spec: {matchConstraints: {resourceRules: [
  {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]}, validations: [{expression: "1 < 5"}]}}`
	const binding = "\n---\n{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: b}, spec: {policyName: few, validationActions: [Deny]}}"
	for text, want := range map[string]string{
		policy + binding: "",
		strings.Replace(policy, "1 < 5", "1 <", 1):            `(?s)the policy few in .*rules.yaml does not compile: validations\[0\].*Syntax error`,
		strings.Replace(policy, "1 < 5", "5", 1):              "does not compile.*bool",
		strings.Replace(policy, "validations", "rules", 1):    `(?s)few in .* is invalid: unknown field "spec.rules"`,
		strings.Replace(policy, "CREATE", "create", 1):        `Unsupported value: "create"`,
		policy + strings.Replace(binding, "few", "many", 1):   `names the policy "many"`,
		policy + strings.Replace(binding, "Deny", "Block", 1): `Unsupported value: "Block"`,
		"# Nothing yet.": "names no ValidatingAdmissionPolicy",
		"a: [":           "rules.yaml: YAML parse error",
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "rules.yaml"), []byte(text), 0o600))
		if _, err := ReadPolicies([]string{dir}); want == "" {
			assert.NoError(t, err)
		} else if assert.Error(t, err, want) {
			assert.Regexp(t, want, err.Error())
		}
	}
}

func TestRulesGoByTheVersion(t *testing.T) {
	const set = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {revisionHistoryLimit: 3}}`
	write := Write{Before: parse(t, set), After: parse(t, strings.Replace(set, "3", "4", 1))}
	for version, refusals := range map[Version]int{32: 1, 33: 0} {
		write.Kubernetes = version
		assert.Len(t, Immutable(write), refusals, version)
	}
	service := parse(t, `{apiVersion: v1, kind: Service, metadata: {name: 1web}, spec: {ports: [{port: 80}]}}`)
	assert.Len(t, Invalid(Write{Kubernetes: 35, After: service}), 1)
	assert.Empty(t, Invalid(Write{Kubernetes: 36, After: service}))

	assert.Subset(t, Version(24).Capabilities(), []string{"policy/v1beta1/PodSecurityPolicy", "policy/v1", "autoscaling/v2beta2"})
	assert.NotContains(t, Version(25).Capabilities(), "policy/v1beta1")
	assert.NotContains(t, Version(20).Capabilities(), "batch/v1/CronJob")
}

func TestNewestIsThatOfTheTypes(t *testing.T) {
	modules, err := os.ReadFile("../../../go.mod")
	require.NoError(t, err)
	assert.Contains(t, string(modules), "k8s.io/api v0"+strings.TrimPrefix(Newest().String(), "1")+".")
}
