package admission

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func parse(t *testing.T, text string) map[string]any {
	t.Helper()
	var fields map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(text), &fields), text)
	return fields
}

func TestUsage(t *testing.T) {
	type usage = map[string]string
	const pod = `{spec: {priorityClassName: high, containers: [{resources: {requests: {cpu: 1, example.com/gpu: 2}, limits: {memory: 1Gi}}}]}}`
	podUsage := usage{"count/pods": "1", "pods": "1", "cpu": "1", "requests.cpu": "1", "requests.example.com/gpu": "2", "limits.memory": "1Gi"}
	for name, c := range map[string]struct {
		spec, resource, object string
		want                   usage
	}{
		"any kind":     {"{}", "jobs.batch", "{}", usage{"count/jobs.batch": "1"}},
		"a pod":        {"{}", "pods", pod, podUsage},
		"an ended pod": {"{}", "pods", "{status: {phase: Succeeded}}", usage{"count/pods": "1"}},
		"in scope":     {"{scopes: [NotBestEffort, NotTerminating], scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}}", "pods", pod, podUsage},
		"out of scope": {"{scopes: [BestEffort]}", "pods", pod, usage{}},
		"no affinity":  {"{scopes: [CrossNamespacePodAffinity]}", "pods", pod, usage{}},
		"no pod":       {"{scopes: [NotTerminating]}", "secrets", "{}", usage{}},
		"a balancer": {"{}", "services", "{spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: [{port: 1}, {port: 2, nodePort: 3}]}}",
			usage{"count/services": "1", "services": "1", "services.loadbalancers": "1", "services.nodeports": "1"}},
		"a claim": {"{}", "persistentvolumeclaims", "{spec: {storageClassName: a, resources: {requests: {storage: 2Gi}}}}", usage{
			"count/persistentvolumeclaims": "1", "persistentvolumeclaims": "1", "requests.storage": "2Gi",
			"a.storageclass.storage.k8s.io/persistentvolumeclaims": "1", "a.storageclass.storage.k8s.io/requests.storage": "2Gi",
		}},
	} {
		got := usage{}
		for resource, amount := range WrittenQuota(parse(t, "spec: "+c.spec)).Usage(schema.ParseGroupResource(c.resource), parse(t, c.object)) {
			got[string(resource)] = amount.String()
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestMustAnswer(t *testing.T) {
	const all = `rules: [{operations: ["*"], apiGroups: ["*"], apiVersions: ["*"], resources: ["*"]}]`
	request := Request{
		Resource: schema.GroupVersionResource{Version: "v1", Resource: "pods"},
		Object:   parse(t, "metadata: {namespace: shop, labels: {app: a}}"), Namespace: func() map[string]any { return parse(t, "metadata: {labels: {team: b}}") },
	}
	for fields, want := range map[string]bool{
		all:                             true,
		all + ", failurePolicy: Ignore": false,
		all + ", matchConditions: [{name: a, expression: 'true'}]":                                      true,
		all + ", matchConditions: [{name: a, expression: 'false'}]":                                     false,
		all + ", matchConditions: [{name: a, expression: 'has(request.userInfo.uid)'}]":                 false,
		all + ", objectSelector: {matchLabels: {app: a}}, namespaceSelector: {matchLabels: {team: b}}":  true,
		all + ", namespaceSelector: {matchLabels: {team: c}}":                                           false,
		`rules: [{operations: [UPDATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]`:        false,
		`rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods/status]}]`: false,
	} {
		assert.Equal(t, want, Webhooks(parse(t, "webhooks: [{"+fields+"}]"))[0].MustAnswer(t.Context(), request), fields)
	}
}
