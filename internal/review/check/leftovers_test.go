package check_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
)

func TestAfterAFailedUpgrade(t *testing.T) {
	config, withClaim, made := docs(pt.ConfigMap), docs(pt.ConfigMap, pt.Claim), docs(pt.OfRelease(pt.Claim))
	repair := func(deployed string, edit ...string) pt.Scenario {
		failed := pt.Edit(deployed, edit...)
		return pt.Scenario{From: docs(deployed), Failed: docs(failed), Live: docs(pt.OfRelease(failed)), To: docs(deployed), Plain: true}
	}
	unwritten, wanted, serverSide := repair(pt.ConfigMap, "blue", "blue, more: a"), repair(pt.ConfigMap, "blue", "blue, more: a"), repair(pt.ConfigMap, "blue", "blue, more: a")
	secret := repair(`{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {a: b25l}}`, "b25l}", "b25l}, stringData: {b: two}")
	secret.Helm, secret.Live = "v4.2.0", docs(pt.OfRelease(pt.Edit(secret.From[0], "b25l", "b25l, b: dHdv")))
	unwritten.Live, wanted.To, serverSide.Helm = nil, wanted.Failed, "v4.2.0"
	judge(t, map[string]findingCase{
		"it made an object":       {pt.Scenario{From: config, Failed: withClaim, To: config, Live: made}, "warning orphan", `revision 2 \(failed\).*delete persistentvolumeclaim/data`},
		"it did not get so far":   {pt.Scenario{From: config, Failed: withClaim, To: config}, "", ""},
		"that is another's":       {pt.Scenario{From: config, Failed: withClaim, To: config, Live: docs(pt.Claim)}, "", ""},
		"that cannot be read":     {pt.Scenario{From: config, Failed: withClaim, To: config, Denied: docs("get persistentvolumeclaims")}, "note not-checked", "left it behind"},
		"the repair has it":       {pt.Scenario{From: config, Failed: withClaim, To: withClaim, Live: made}, "note release-state", `shop/data \(revision 2\)`},
		"it deleted an object":    {pt.Scenario{From: config, Failed: docs(), To: config, Gone: docs("config")}, "note release-state", "shop/config"},
		"it changed a field":      {repair(pt.ConfigMap, "blue", "red"), "note release-state", "--three-way-merge"},
		"it added a key":          {repair(pt.ConfigMap, "blue", "blue, more: a"), "warning not-applied, note release-state", `changed data.more\.`},
		"it added a variable":     {repair(pt.Deployment, "value: a}", "value: a}, {name: B}"), "warning not-applied, note release-state", `env\[name=B\]`},
		"of a custom resource":    {repair(pt.Gadget, "5", "6"), "warning not-applied, note release-state", "spec.size"},
		"the key was not written": {unwritten, "", ""},
		"the repair has the key":  {wanted, "note release-state", ""},
		"an apply takes it away":  {serverSide, "note release-state", ""},
		"but not from stringData": {secret, "warning not-applied, note release-state", "data.b"},
		"an uninstall goes by it": {pt.Scenario{Command: "uninstall", From: withClaim, Failed: config}, "warning orphan", `revision 1 \(deployed\), and Helm goes by revision 2`},
		"and deletes what it has": {pt.Scenario{Command: "uninstall", From: docs(), Failed: config, Live: docs(pt.OfRelease(pt.ConfigMap))}, "", ""},
	})
}

func TestDriftAfterAFailedUpgrade(t *testing.T) {
	failed, kept := pt.Edit(pt.ConfigMap, "blue", "red, more: a"), pt.Edit(pt.OfRelease(pt.Gadget), "annotations: {", "annotations: {helm.sh/resource-policy: keep, ")
	s := pt.Scenario{Live: docs(pt.OfRelease(failed), pt.OfRelease(pt.Claim), kept)}
	drifts, err := simulate.Drifts(t.Context(), s.Cluster(t), merge.Release{Namespace: "shop", Name: "r"}, merge.Method{}, pt.Side(t, pt.ConfigMap),
		deploy.Revision{Number: 2, Status: "failed", Objects: pt.Side(t, failed, pt.Claim, pt.Job).Objects},
		deploy.Revision{Status: "failed", Objects: pt.Side(t, pt.Gadget).Objects, Repaired: true})
	require.NoError(t, err)
	codes, text := told(check.Drifts(drifts))
	assert.Equal(t, "warning drift, warning drift", codes)
	assert.Regexp(t, `(?s)data.colour: changed by revision 2.*undoes it.*data.more: changed by revision 2.*leaves it.*Revision 2 \(failed\) has left it`, text)
}

func TestDriftAfterARepair(t *testing.T) {
	failed := pt.Edit(pt.Deployment, "value: a}", "value: a}, {name: B}", "spec: {template", "spec: {replicas: 1, template")
	s := pt.Scenario{Live: docs(pt.OfRelease(failed))}
	drifts, err := simulate.Drifts(t.Context(), s.Cluster(t), merge.Release{Namespace: "shop", Name: "r"}, merge.Method{}, pt.Side(t, pt.Deployment),
		deploy.Revision{Number: 2, Status: "failed", Objects: pt.Side(t, failed).Objects, Repaired: true})
	require.NoError(t, err)
	_, text := told(check.Drifts(drifts))
	assert.Contains(t, text, "env[name=B]: changed by revision 2")
	assert.NotContains(t, text, "replicas")
}
