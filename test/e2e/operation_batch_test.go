package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

// TestOperationsOfABatch plans the release a and then b, and deploys them so. Only b can fail.
func TestOperationsOfABatch(t *testing.T) {
	t.Parallel()
	second := edit(nodePort, "name: a", "name: b")
	for name, c := range map[string]struct {
		old, a, b, setup string
		blocked          bool
	}{
		"both ask for a node port":       {a: nodePort, b: second, blocked: true},
		"the first gives up a node port": {old: nodePort, a: configMap, b: second},
		"together they pass a quota":     {a: configMap, b: extraMap, setup: quota("configmaps", "1", "0"), blocked: true},
		"a webhook has no server":        {a: deadWebhook, b: gadget, blocked: true},
		"a dead webhook is ignored":      {old: deadWebhook, a: edit(deadWebhook, "Fail", "Ignore"), b: gadget},
		"a CRD narrows":                  {old: definition, a: edit(definition, "integer}", "integer, maximum: 0}"), b: widget, blocked: true},
		"a CRD stops serving a version":  {old: definition, a: edit(definition, "served: true", "served: false"), b: widget, blocked: true},
		"a CRD widens":                   {old: edit(definition, "integer}", "integer, maximum: 0}"), a: definition, b: widget},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, port := newUser(t, world.helm4), fmt.Sprint(freePort())
			for dir, document := range map[string]string{"old": c.old, "a": c.a, "b": c.b} {
				u.chart(dir, edit(document, "@PORT@", port))
			}
			u.write("list.yaml", "releases: [{name: a, chart: a}, {name: b, chart: b, needs: [a]}]")
			require.Zero(t, u.shell("helm install a old --wait\n"+c.setup).status)
			saved := u.run("helm", "diff2", "batch", "list.yaml", "--fail-on", "blocker", "-o", "plan")
			planned, err := plan.Read(strings.NewReader(saved.stdout))
			require.NoError(t, err, saved)
			assert.Equal(t, c.blocked, planned.Releases[1].Status == plan.Blocked, asJSON(planned.Releases[1].Findings))
			u.must("helm", "upgrade", "a", "a")
			actual := u.shell("sleep 1; helm install b b")
			assert.Equal(t, c.blocked, actual.status != 0, actual)
		})
	}
}

func TestUpgradeAfterAFailedRollback(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm3)
	u.chart("old", configMap, service)
	u.chart("new", edit(configMap, "data: {colour: blue}", "immutable: true"), service, extraMap)
	require.Zero(t, u.shell("helm install r old; helm upgrade r new; ! helm rollback r 1; kubectl delete service web").status)
	planned := u.plan("upgrade", "r", "new")
	require.Len(t, planned.Changes, 1)
	assert.Equal(t, "add Service", string(planned.Changes[0].Action)+" "+planned.Changes[0].Kind)

	u.must("helm", "uninstall", "r", "--keep-history")
	back := u.expect(2, "helm", "diff2", "rollback", "r", "1", "-o", "simple", "--detailed-exitcode")
	assert.Contains(t, back.stdout, "2 to add, 0 to change, 0 to destroy")
	assert.Contains(t, back.stderr, "to revision 1")
}
