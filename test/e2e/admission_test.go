package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

const makeReader = `kubectl create clusterrole $NS --verb get,list --resource '*.*'
kubectl create clusterrolebinding $NS --clusterrole $NS --user $NS
until kubectl --as $NS get validatingadmissionpolicies; do sleep 0.1; done
`

// guardedBy puts a policy in force in the case's namespace, and waits until it refuses a probe.
func guardedBy(operation, resource, rule string) string {
	return fmt.Sprintf(`kubectl create configmap limits --from-literal most=5
kubectl create configmap probe
kubectl create -f - <<END
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: $NS}, spec: {
  paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: "request.name != 'probe' && (%s)"}],
  matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [%s], resources: [%s]},
    {apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [configmaps], resourceNames: [probe]}]}}}
END
kubectl create -f - <<END
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: $NS}, spec: {
  policyName: $NS, validationActions: [Deny], paramRef: {name: limits, parameterNotFoundAction: Deny},
  matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NS}}}}}
END
until [[ $(kubectl delete configmap probe --dry-run=server 2>&1) == *"failed expression"* ]]; do sleep 0.2; done
`, rule, operation, resource)
}

// readerCases are planned with credentials that only read, and then deployed with those that write.
func readerCases() []operationCase {
	replicas := func(number string) string { return edit(deployment, "replicas: 2", "replicas: "+number) }
	few := guardedBy("UPDATE", "deployments", "object.spec.replicas < int(params.data.most) && object.spec.revisionHistoryLimit == 10")
	cases := []operationCase{
		{name: "a claim template grows", onlyHelm: 3, old: documents(statefulSet), new: documents(edit(statefulSet, "1Gi", "2Gi")), blockers: "immutable-field"},
		{
			name: "a rule of its CRD freezes it", onlyHelm: 4, old: documents(edit(gadget, "colour: blue", "serial: a")),
			new: documents(edit(gadget, "colour: blue", "serial: b")), blockers: "immutable-field", fixable: true,
		},
		{name: "a policy refuses", onlyHelm: 3, old: documents(deployment), new: documents(replicas("9")), setup: few, blockers: "rejected"},
		{name: "a policy admits, and nothing is left", onlyHelm: 4, old: documents(deployment), new: documents(replicas("3")), setup: few, says: `^(\[\]|null)$`},
		{
			name: "a policy refuses a deletion", onlyHelm: 4, old: documents(configMap, extraMap), new: documents(configMap),
			setup: guardedBy("DELETE", "configmaps", "false"), blockers: "rejected", fixable: true, after: "kubectl get configmap extra",
		},
		{
			name: "which Helm 3 passes over", onlyHelm: 3, old: documents(configMap, extraMap), new: documents(configMap),
			setup: guardedBy("DELETE", "configmaps", "false"), warnings: "rejected orphan", after: "kubectl get configmap extra",
		},
		{
			name: "Pod Security refuses the pods", onlyHelm: 4, old: documents(deployment), new: documents(edit(deployment, "web:1", "web:2")),
			setup: "kubectl label namespace $NS pod-security.kubernetes.io/enforce=restricted", warnings: "pods-refused",
			after: "! kubectl run web --image web:2 --dry-run=server",
		},
	}
	for i := range cases {
		cases[i].name, cases[i].setup, cases[i].planFlags = "as a reader, "+cases[i].name, cases[i].setup+"\n"+makeReader, "--kube-as-user @NS@"
	}
	return cases
}

// TestPoliciesOfTheManual also holds them against the server, as the same files are to guard a cluster.
func TestPoliciesOfTheManual(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	for i, example := range blocks(t, "docs/admission.md", "yaml") {
		u.write(fmt.Sprintf("policies/%d.yaml", i), "\ufeff# Ours.\r\n---\r\n"+strings.ReplaceAll(example, "\n", "\r\n"))
	}
	u.must("kubectl", "create", "--dry-run=server", "-f", "policies")
	limited := edit(deployment, "web:1\"", "web:2\", resources: {limits: {memory: 1Gi}}")
	u.chart("old", deployment, claim)
	u.chart("good", limited, claim)
	u.chart("bad", edit(deployment, "web:1", "web:latest"))
	u.must("helm", "install", "r", "old")
	for _, command := range []string{"local old", "upgrade r"} {
		planned := func(chart string) plan.Release {
			return u.with("HELM_DIFF_POLICY=" + filepath.Join(u.dir, "policies")).plan(append(strings.Fields(command), chart)...)
		}
		assert.Empty(t, codes(planned("good"), plan.Blocker))
		bad := planned("bad")
		require.Equal(t, []string{"policy", "policy", "policy"}, codes(bad, plan.Blocker), asJSON(bad.Findings))
		assert.Regexp(t, "pin the version of web:latest.*needs a memory limit.*deleted only by hand", asJSON(bad.Findings))
	}
	assert.Contains(t, u.expect(3, "diff2", "local", "old", "bad", "--policy", "policies", "--fail-on", "blocker", "-o", "markdown").stdout, "deleted only by hand")
}

func TestARemovedAPIThatOnlyHelmTemplateWouldUse(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm3)
	const budget = "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: web}\nspec: {minAvailable: 1}"
	u.chart("old", configMap)
	u.chart("stuck", budget)
	u.chart("asks", edit(budget, "v1beta1", `{{ .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" | ternary "v1" "v1beta1" }}`))
	assert.Equal(t, []string{"api-removed"}, codes(u.plan("local", "old", "stuck", "--kube-version", "1.34"), plan.Blocker))
	u.expect(1, "helm", "install", "stuck", "stuck")
	assert.Empty(t, u.plan("local", "old", "asks", "--kube-version", "1.34").Findings)
	u.must("helm", "install", "asks", "asks")
}
