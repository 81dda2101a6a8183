package merge

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAHookThatIsDeletedFirst(t *testing.T) {
	const admitted = `spec: {hostname: a, tolerations: [{key: not-ready}]}`
	const tolerations = `f:spec: {f:tolerations: {}}`
	for name, c := range map[string]struct{ desired, live, after string }{
		"keeps what admission added":      {`spec: {hostname: a}`, managedBy(updated("helm", tolerations)) + admitted, admitted},
		"keeps what the scheduler adds":   {`spec: {hostname: b}`, managedBy(updated("kube-scheduler", `f:spec: {f:nodeName: {}}`)) + `spec: {hostname: a, nodeName: one}`, `spec: {hostname: b, nodeName: one}`},
		"loses what someone else patched": {`spec: {hostname: a}`, managedBy(updated("kubectl", tolerations)) + admitted, `spec: {hostname: a}`},
	} {
		t.Run(name, func(t *testing.T) {
			server := serverWith(t, nameTaken())
			outcome, err := Merger{Client: server}.Recreate(t.Context(), pods().input(t, `spec: {hostname: a}`, c.desired, c.live), true)
			require.NoError(t, err)
			assert.Nil(t, outcome.Refusal)
			assert.Equal(t, http.MethodPost, server.writes[0].Method)
			assert.Equal(t, pods().object(t, c.after), Tidy(outcome.After))
		})
	}
}

func TestRefusedHooks(t *testing.T) {
	overQuota := withDetails(failure(http.StatusForbidden, "exceeded quota: small"), "configmaps", "x")
	for name, c := range map[string]struct {
		deleteFirst bool
		replies     []reply
		reason      Reason
	}{
		"one that is in the way":           {false, nil, Exists},
		"an invalid one":                   {true, []reply{failure(http.StatusUnprocessableEntity, `ConfigMap "x" is invalid`)}, Rejected},
		"one whose old self fills a quota": {true, []reply{overQuota, overQuota}, DryRunOnly},
	} {
		t.Run(name, func(t *testing.T) {
			in := configMaps().input(t, `data: {a: old}`, `data: {a: new}`, `data: {a: old}`)
			outcome, err := Merger{Client: serverWith(t, c.replies...)}.Recreate(t.Context(), in, c.deleteFirst)
			require.NoError(t, err)
			assert.True(t, outcome.Refusal.is(c.reason), outcome.Refusal)
		})
	}
}

func TestAHookIsAppliedOverTheOldOneWithoutForce(t *testing.T) {
	in := configMaps().input(t, "", `data: {a: new}`, managedBy(updated("kubectl", keyA))+`data: {a: old}`)
	merger := Merger{Client: serverWith(t), Method: Method{ServerSide: true, ForceConflicts: true}, Where: Local}
	outcome, err := merger.Recreate(t.Context(), in, false)
	require.NoError(t, err)
	assert.True(t, outcome.Refusal.is(Conflict), outcome.Refusal)
}
