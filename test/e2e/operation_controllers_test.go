package e2e

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/helm-diff2/helm-diff2/plan"
)

// withControllers returns the user in a cluster of their own in which the real controllers run. The other tests
// need objects that change only when a client changes them.
func (u *user) withControllers() *user {
	manager := need(u.t, filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kube-controller-manager"))
	plane := &envtest.Environment{ControlPlaneStartTimeout: 2 * time.Minute, ControlPlaneStopTimeout: time.Minute}
	_, err := plane.Start()
	require.NoError(u.t, err)
	u.t.Cleanup(func() { assert.NoError(u.t, plane.Stop()) })
	u.write("own-cluster", string(plane.KubeConfig))
	u = u.with("KUBECONFIG=" + filepath.Join(u.dir, "own-cluster"))
	controllers := u.command(manager, "--kubeconfig", "own-cluster", "--secure-port", "0", "--leader-elect=false",
		"--controllers", "statefulset,garbagecollector,pvc-protection,clusterrole-aggregation")
	require.NoError(u.t, controllers.Start())
	u.t.Cleanup(func() { _ = controllers.Wait() })
	u.must("kubectl", "create", "namespace", u.namespace)
	return u
}

func (u *user) eventually(want, script string) {
	u.t.Helper()
	require.EventuallyWithT(u.t, func(t *assert.CollectT) { assert.Equal(t, want, u.shell(script).stdout) }, 2*time.Minute, 300*time.Millisecond)
}

func TestWhatControllersDo(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm3).withControllers()
	set := func(replicas, policy string) string {
		return edit(statefulSet, "serviceName", "replicas: "+replicas+", podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {"+policy+"}, serviceName")
	}
	const (
		deletes = "whenDeleted: Delete, whenScaled: Delete"
		// Each claim is followed by what owns it.
		claims = `kubectl get pvc -o 'jsonpath={range .items[*]}{.metadata.name}:{.metadata.ownerReferences[*].name} {end}'`
	)
	lost := func(command ...string) plan.Finding {
		for _, finding := range u.plan(command...).Findings {
			if finding.Code == plan.DataLoss {
				return finding
			}
		}
		return plan.Finding{}
	}
	u.chart("app", set("3", deletes))
	u.must("helm", "install", "r", "app")
	u.eventually("data-db-0:db data-db-1:db data-db-2:db ", claims)

	u.chart("app", set("2", "whenDeleted: Delete"))
	assert.Empty(t, lost("upgrade", "r", "app").Message)
	u.chart("app", set("2", deletes))
	assert.Regexp(t, ": data-db-2.$", lost("upgrade", "r", "app").Message)
	u.must("helm", "upgrade", "r", "app")
	u.eventually("data-db-0:db data-db-1:db ", claims)

	u.chart("renamed", edit(set("1", deletes), "metadata: {name: db}", "metadata: {name: store}"))
	removal := lost("upgrade", "r", "renamed")
	assert.Regexp(t, ": data-db-0, data-db-1.$", removal.Message)
	u.must("bash", "-ec", removal.Fix)
	u.eventually("data-db-0: data-db-1: ", claims)
	assert.Empty(t, lost("upgrade", "r", "renamed").Message)
	u.must("helm", "upgrade", "r", "renamed")
	u.eventually("data-db-0: data-db-1: data-store-0:store ", claims)

	assert.Empty(t, lost("uninstall", "r", "--cascade", "orphan").Message)
	assert.Regexp(t, ": data-store-0.$", lost("uninstall", "r").Message)
	u.must("helm", "uninstall", "r")
	u.eventually("data-db-0: data-db-1: ", claims)

	// The rules of an aggregated role are its controller's.
	u.chart("roles", `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: all}, rules: [],
  aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: all}}]}}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: part, labels: {part: all}}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`)
	u.must("helm", "install", "roles", "roles")
	u.eventually("pods", "kubectl get clusterrole all -o 'jsonpath={.rules[0].resources[0]}'")
	u.must("helm", "diff2", "upgrade", "roles", "roles", "--three-way-merge", "--detailed-exitcode")
	u.must("helm", "diff2", "drift", "roles", "--detailed-exitcode")
}
