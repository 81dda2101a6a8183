package admission

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/manifest"
)

// FuzzPolicies sees to it that files which are taken have a policy, and that none is left unbound.
func FuzzPolicies(f *testing.F) {
	f.Add(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: p}, spec: {
  paramKind: {apiVersion: v1, kind: ConfigMap}, variables: [{name: a, expression: "1"}], matchConditions: [{name: c, expression: "true"}],
  validations: [{expression: "variables.a > 0", messageExpression: "'no'"}],
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [pods]}]}}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: b}, spec: {policyName: p, validationActions: [Warn]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		objects, err := manifest.Parse(text, manifest.Options{NoHooks: true})
		if err != nil {
			return
		}
		own, err := ownPolicies(objects)
		if err != nil {
			return
		}
		require.NotEmpty(t, own.Policies)
		for _, policy := range own.Policies {
			require.NotEmpty(t, policy.Bindings)
		}
	})
}

func FuzzParseVersion(f *testing.F) {
	f.Add("v1.34.2-eks-5")
	f.Add("1.9223372036854775808")
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := ParseVersion(text); err == nil {
			again, err := ParseVersion(parsed.String())
			require.NoError(t, err)
			require.Equal(t, parsed, again)
		}
	})
}
