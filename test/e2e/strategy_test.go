package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

// Whether a workload can stop rolling hangs on defaults that no manifest shows, and on how it is written.
func TestStrategiesWithNoCluster(t *testing.T) {
	t.Parallel()
	client, err := cluster.Connect(cluster.Settings{Kubeconfig: world.kubeconfig})
	require.NoError(t, err)
	const workload = `{apiVersion: apps/v1, kind: %s, metadata: {name: web}, spec: {%s selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: c}]}}}}`
	refused := 0
	for kind, c := range map[string]struct{ field, other, rolling string }{
		"Deployment": {"strategy", "Recreate", "maxSurge: 1"}, "StatefulSet": {"updateStrategy", "OnDelete", "partition: 1"}, "DaemonSet": {"updateStrategy", "OnDelete", "maxUnavailable: 2"},
	} {
		with := func(strategy string) string {
			if strategy != "" {
				strategy = c.field + ": {" + strategy + "},"
			}
			return fmt.Sprintf(workload, kind, strategy)
		}
		for _, old := range []string{"", " ", "type: RollingUpdate", "rollingUpdate: {}", "rollingUpdate: null", "rollingUpdate: {" + c.rolling + "}", "type: " + c.other} {
			for _, serverSide := range []bool{false, true} {
				s := deploySample(t, client, with(old), serverSide)
				for _, next := range []string{"", "type: RollingUpdate", "type: " + c.other, "rollingUpdate: null, type: " + c.other} {
					desired := s.parse(t, with(next))
					fails := s.askServer(t, desired) != nil
					assert.Equal(t, fails, s.foretell(t, desired, false).Certain(), "%s from {%s} to {%s}, server-side %v", kind, old, next, serverSide)
					if fails {
						refused++
					}
				}
			}
		}
	}
	assert.Positive(t, refused)
}
