package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

// TestDisableValidation tries every combination on a kind that the cluster does not serve.
func TestDisableValidation(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		u.chart("old", configMap)
		u.chart("new", configMap, widget)
		u.must("helm", "install", "r", "old")
		for _, namespace := range []string{u.namespace, u.namespace + "-absent"} {
			for _, mode := range []string{"--debug", "--dry-run=client", "--dry-run=none", "--dry-run=server"} {
				for _, threeWay := range []string{"false", "true"} {
					for _, upgradeDryRun := range []string{"false", "true"} {
						r := u.with("HELM_DIFF_USE_UPGRADE_DRY_RUN="+upgradeDryRun, "HELM_DIFF_THREE_WAY_MERGE="+threeWay).expect(2,
							"helm", "diff2", "upgrade", "r", "new", "-n", namespace, mode, "--allow-unreleased", "--disable-validation", "--detailed-exitcode", "--fail-on", "blocker")
						assert.Contains(t, r.stdout, ", w, Widget ("+u.namespace+".example.com) has been added:")
					}
				}
			}
		}
	})
}

// TestDefinitionChangesFirst has a release whose CRD gains the field that its object uses.
func TestDefinitionChangesFirst(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		u.write("crd.yaml", definition)
		u.chart("old", definition)
		u.must("helm", "install", "r", "old")
		require.Zero(t, u.shell("kubectl wait --for condition=established -f crd.yaml").status)
		u.chart("old", definition, widget)
		u.must("helm", "upgrade", "r", "old")
		u.chart("new", edit(definition, "size: {", "shape: {type: string}, size: {"), edit(widget, "size: 1", "size: 1, shape: round"))
		planned := u.plan("upgrade", "r", "new", "--three-way-merge")
		assert.Equal(t, plan.Changed, planned.Status, asJSON(planned.Findings))
		assert.Empty(t, codes(planned, plan.Warning))
		assert.Contains(t, planned.Changes[len(planned.Changes)-1].AfterText, "shape: round")
	})
}
