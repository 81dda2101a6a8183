package admission

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	registration "k8s.io/api/admissionregistration/v1"
	apps "k8s.io/api/apps/v1"
)

func TestJudge(t *testing.T) {
	const rules = `{policy: {metadata: {name: few}, spec: {failurePolicy: Fail, paramKind: {apiVersion: v1, kind: ConfigMap},
    matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [statefulsets]}]},
    matchConditions: [{name: a, expression: "true"}], validations: [{expression: "object.spec.replicas <= int(params.data.most)"}]}},
  binding: {spec: {policyName: few, validationActions: [Deny], paramRef: {name: two, parameterNotFoundAction: Deny}}}}`
	params := func(registration.ParamKind, string, string) ([]map[string]any, bool) {
		return []map[string]any{parse(t, `{metadata: {name: two}, data: {most: "2"}}`), parse(t, `{metadata: {name: three}, data: {most: "3"}}`)}, true
	}
	request := Request{Resource: apps.SchemeGroupVersion.WithResource("statefulsets"), Object: parse(t, validStatefulSet), Namespace: func() map[string]any { return nil }}
	request.subject().SetNamespace("shop")
	judge := func(replacements ...string) []Verdict {
		both := parse(t, strings.NewReplacer(replacements...).Replace(rules))
		policies := Policies([]map[string]any{both["policy"].(map[string]any)}, []map[string]any{both["binding"].(map[string]any)})
		return policies[0].Judge(t.Context(), request, params)
	}
	only := func(replacements ...string) Verdict {
		verdicts := judge(replacements...)
		require.Len(t, verdicts, 1, replacements)
		return verdicts[0]
	}

	assert.Equal(t, Verdict{Policy: "few", Refusal: Refusal{Message: "failed expression: object.spec.replicas <= int(params.data.most)"}}, only())
	assert.Equal(t, "at most 2", only(`most)"`, `most)", messageExpression: "'at most ' + params.data.most"`).Message)
	assert.Contains(t, only("name: two", "name: none").Message, "no params found")
	assert.Contains(t, only("spec.replicas", "spec.absent").Message, "no such key")
	assert.True(t, only("[Deny]", "[Warn]").Warns)
	assert.NotZero(t, only("object.spec.replicas", "size(request.userInfo.groups)").Unknown)
	assert.NotZero(t, only("resourceRules:", "namespaceSelector: {matchLabels: {team: a}}, resourceRules:").Unless)
	for name, replacements := range map[string][]string{
		"the rule is met":       {"name: two", "name: three"},
		"a default meets it":    {"replicas <=", "revisionHistoryLimit >"},
		"another operation":     {"CREATE", "UPDATE"},
		"a condition is false":  {`"true"`, `"false"`},
		"it only audits":        {"[Deny]", "[Audit]"},
		"errors are ignored":    {"spec.replicas", "spec.absent", "Fail", "Ignore"},
		"params may be missing": {"name: two", "name: none", "Action: Deny", "Action: Allow"},
	} {
		assert.Empty(t, judge(replacements...), name)
	}
}
