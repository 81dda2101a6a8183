package e2e

import (
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func (c *oracleCase) create(resource schema.GroupVersionResource, fields tree) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	require.NoError(c.t, object.UnmarshalJSON([]byte(asJSON(fields))))
	created, err := world.client.Resource(resource).Namespace(c.namespace).Create(c.t.Context(), object, metav1.CreateOptions{})
	require.NoError(c.t, err)
	return created
}

// limitByQuota leaves room for a few of each thing. No controller runs, so it fills in the status too.
func (c *oracleCase) limitByQuota() {
	const inUse = 10
	hard, used := tree{}, tree{}
	for _, name := range []string{
		"configmaps", "count/secrets", "services", "services.nodeports", "services.loadbalancers", "count/deployments.apps", "count/gadgets.test.example.com",
	} {
		hard[name], used[name] = fmt.Sprint(inUse+[]int{0, 1, 1, 1, 2, 2, 3}[c.random.IntN(7)]), fmt.Sprint(inUse)
	}
	hard["requests.storage"], used["requests.storage"] = "1500Mi", "0"
	quotas := schema.GroupVersionResource{Version: "v1", Resource: "resourcequotas"}
	created := c.create(quotas, tree{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": tree{"name": "room"}, "spec": tree{"hard": hard}})
	created.Object["status"] = tree{"hard": hard, "used": used}
	_, err := world.client.Resource(quotas).Namespace(c.namespace).UpdateStatus(c.t.Context(), created, metav1.UpdateOptions{})
	require.NoError(c.t, err)
	c.story = append(c.story, fmt.Sprint("quota, with ", inUse, " of each in use: ", hard))
}

// restrictUser returns a user who may do all but one thing.
func (c *oracleCase) restrictUser() string {
	verbs := []string{"get", "create", "update", "patch", "delete"}
	denied := verbs[c.random.IntN(len(verbs))]
	kinds := []string{"Secret", "ConfigMap"}
	for _, object := range c.stored {
		kinds = append(kinds, fmt.Sprint(object["kind"]))
	}
	slices.Sort(kinds)
	on := speciesOf(kinds[c.random.IntN(len(kinds))]).resource
	rules := []any{tree{"apiGroups": []string{"*"}, "resources": []string{"*"}, "verbs": slices.DeleteFunc(append(verbs, "list", "watch"), func(verb string) bool { return verb == denied })}}
	resources := []string{"pods"}
	for _, s := range allSpecies() {
		if s.resource != on {
			resources = append(resources, s.resource.Resource)
		}
	}
	rules = append(rules, tree{"apiGroups": []string{"*"}, "resources": resources, "verbs": []string{denied}})
	// The rights stand in a ClusterRole, where they are not among the objects that a case compares.
	const rbac = "rbac.authorization.k8s.io"
	role := &unstructured.Unstructured{}
	require.NoError(c.t, role.UnmarshalJSON([]byte(asJSON(tree{"apiVersion": rbac + "/v1", "kind": "ClusterRole", "metadata": tree{"name": c.namespace}, "rules": rules}))))
	_, err := world.client.Resource(schema.GroupVersionResource{Group: rbac, Version: "v1", Resource: "clusterroles"}).Create(c.t.Context(), role, metav1.CreateOptions{})
	require.NoError(c.t, err)
	c.create(schema.GroupVersionResource{Group: rbac, Version: "v1", Resource: "rolebindings"}, tree{
		"apiVersion": rbac + "/v1", "kind": "RoleBinding", "metadata": tree{"name": "deployer"},
		"roleRef": tree{"kind": "ClusterRole", "name": c.namespace}, "subjects": []any{tree{"kind": "User", "name": c.namespace}},
	})
	c.story = append(c.story, "the user may not "+denied+" "+on.Resource)
	return c.namespace
}
