package simulate_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
)

const helm4 = "v4.2.0"

// housekeeping counts the outcomes that come first: those of the namespace and of the record.
const housekeeping = 2

func docs(documents ...string) []string { return append([]string{}, documents...) }

func run(t *testing.T, s pt.Scenario) simulate.Result {
	t.Helper()
	outcome, err := s.Run(t)
	require.NoError(t, err)
	return outcome
}

func TestLiveStates(t *testing.T) {
	config := docs(pt.ConfigMap)
	for want, s := range map[simulate.State]pt.Scenario{
		simulate.Unread:         {From: config, To: config, Plain: true},
		simulate.Present:        {From: config, To: config},
		simulate.Assumed:        {From: config, To: config, Offline: true},
		simulate.Absent:         {To: config},
		simulate.Forbidden:      {To: config, Denied: docs("get configmaps")},
		simulate.Unconvertible:  {To: config, ReadErrors: map[string]error{"config": pt.Refusal(500, "conversion webhook for x failed")}},
		simulate.DeletedEarlier: {To: config, Earlier: &pt.Scenario{From: config}},
	} {
		outcomes := run(t, s).Outcomes
		assert.Equal(t, want, outcomes[len(outcomes)-1].Live.State)
	}
}

func TestErrors(t *testing.T) {
	config, broken := docs(pt.ConfigMap), errors.New("the line is dead")
	for want, s := range map[string]pt.Scenario{
		"ConfigMap shop/config: the line is dead": {To: config, ReadErrors: map[string]error{"config": broken}},
		"cannot get resource":                     {To: config, Denied: docs("get configmaps"), Checks: deploy.Checks{ThreeWay: true}},
		"needs the right to write":                {To: config, Denied: docs("create configmaps"), Checks: deploy.Checks{DryRun: deploy.DryRunServer}},
		"no CRD defines Widget":                   {To: docs(pt.Edit(pt.Gadget, "Gadget", "Widget"))},
		"serves Gadget as v1 and not as":          {To: docs(pt.Edit(pt.Gadget, "/v1", "/v2"))},
		"metadata that Helm cannot read":          {To: docs(pt.Annotated(pt.ConfigMap, "a: 1"))},
		"cannot be used together":                 {Helm: helm4, Flags: deploy.Flags{ForceConflicts: true, ForceReplace: true}},
	} {
		_, err := s.Run(t)
		assert.ErrorContains(t, err, want)
	}
}

func TestWhatStays(t *testing.T) {
	kept := pt.Annotated(pt.ConfigMap, "helm.sh/resource-policy: keep")
	for name, c := range map[string]struct {
		pt.Scenario
		deleted bool
	}{
		"an upgrade reads the live policy":     {pt.Scenario{From: docs(pt.ConfigMap), Live: docs(kept)}, false},
		"and not the stored one":               {pt.Scenario{From: docs(kept), Live: docs(pt.ConfigMap)}, true},
		"unless it has no cluster":             {pt.Scenario{From: docs(kept), Checks: deploy.Checks{DryRun: deploy.DryRunClient}}, false},
		"an uninstall reads the stored policy": {pt.Scenario{Command: "uninstall", From: docs(pt.ConfigMap), Live: docs(kept)}, true},
		"but none inside a list":               {pt.Scenario{Command: "uninstall", From: docs(`{apiVersion: v1, kind: List, items: [` + kept + `]}`)}, true},
		"Helm 4.3 spares what is not its own":  {pt.Scenario{Command: "uninstall", Helm: "v4.3.0", From: docs(pt.ConfigMap), Live: docs(pt.ConfigMap)}, false},
	} {
		outcomes := run(t, c.Scenario).Outcomes
		assert.Equal(t, c.deleted, outcomes[len(outcomes)-1].Deleted(), name)
	}
}

func TestSecondCopyIsPatchedOntoTheFirst(t *testing.T) {
	o := run(t, pt.Scenario{From: docs(pt.ConfigMap), To: docs(pt.Edit(pt.ConfigMap, "blue", "blue, a: b"), pt.Edit(pt.ConfigMap, "blue", "red"))})
	assert.Equal(t, map[string]any{"colour": "red", "a": "b"}, o.Outcomes[housekeeping+1].Merged.After["data"])

	// Each patch is fine on the live object, and the second cannot be made for what the first leaves.
	service := func(ports string) string { return pt.Edit(pt.NodePort, "{port: 80, nodePort: 30001}", ports) }
	const first, between, again = "{name: a, port: 53}", ", {name: b, port: 80}", ", {name: c, port: 53, protocol: UDP}"
	o = run(t, pt.Scenario{
		From: docs(service(first + between + again)), To: docs(service(first), service(first+between+again)),
	})
	require.Nil(t, o.Outcomes[housekeeping].Failure)
	require.NotNil(t, o.Outcomes[housekeeping+1].Failure)
	assert.Equal(t, merge.Unpatchable, o.Outcomes[housekeeping+1].Failure.Ground())
}

func TestMissingRights(t *testing.T) {
	changed := pt.Edit(pt.ConfigMap, "blue", "red")
	var everything []string
	for _, resource := range []string{"configmaps", "secrets", "namespaces", "jobs", "customresourcedefinitions"} {
		for _, verb := range []string{"get", "list", "watch", "create", "update", "patch", "delete"} {
			everything = append(everything, verb+" "+resource)
		}
	}
	everything = slices.DeleteFunc(everything, func(right string) bool { return right == "get configmaps" })
	record := docs("create secrets", "update secrets")
	for name, c := range map[string]struct {
		pt.Scenario
		want []string
	}{
		"no patch is sent":  {pt.Scenario{From: docs(pt.ConfigMap), To: docs(pt.ConfigMap)}, record},
		"a patch":           {pt.Scenario{From: docs(pt.ConfigMap), To: docs(changed)}, append(docs("patch configmaps"), record...)},
		"an apply is sent":  {pt.Scenario{Helm: helm4, From: docs(pt.ConfigMap), To: docs(pt.ConfigMap)}, append(docs("patch configmaps"), record...)},
		"Helm 3 carries on": {pt.Scenario{From: docs(pt.ConfigMap)}, append(docs("delete configmaps?"), record...)},
		"pruning":           {pt.Scenario{From: docs(), Flags: deploy.Flags{HistoryMax: 2}}, append(docs("get secrets", "delete secrets"), record...)},
		"a hook Job":        {pt.Scenario{From: docs(), To: docs(pt.Hook(pt.Job, "pre-upgrade"))}, append(docs("create jobs", "delete jobs", "get jobs", "list jobs"), record...)},
		"Helm 4 watches it": {pt.Scenario{Helm: helm4, From: docs(), To: docs(pt.Hook(pt.Job, "pre-upgrade"))}, append(docs("create jobs", "patch jobs", "delete jobs", "list jobs", "watch jobs"), record...)},
		"an uninstall":      {pt.Scenario{Command: "uninstall", From: docs(pt.ConfigMap)}, docs("delete configmaps", "get secrets", "delete secrets")},
		"an install": {
			pt.Scenario{CRDs: docs(pt.Definition), Flags: deploy.Flags{CreateNamespace: true}},
			docs("create namespaces", "create customresourcedefinitions", "get customresourcedefinitions", "create secrets", "update secrets?"),
		},
	} {
		c.Checks.CheckPermissions, c.Denied = true, everything
		var missing []string
		for _, need := range run(t, c.Scenario).Missing {
			missing = append(missing, need.Verb+" "+need.Resource.Resource+map[bool]string{true: "?"}[need.Tolerated])
		}
		assert.ElementsMatch(t, c.want, missing, name)
	}
}

func TestDrifts(t *testing.T) {
	s := pt.Scenario{From: docs(pt.ConfigMap, pt.Gadget, pt.Claim, pt.Job), Gone: docs("data")}
	s.Live = docs(pt.Edit(pt.ConfigMap, "blue", "red"), pt.Edit(pt.Gadget, "5", "6"))
	drifts, err := simulate.Drifts(t.Context(), s.Cluster(t), merge.Release{Namespace: "shop", Name: "r"}, merge.Method{}, pt.Side(t, s.From...))
	require.NoError(t, err)
	require.Len(t, drifts, 3)
	undone := map[string]bool{}
	for _, field := range slices.Concat(drifts[0].Fields, drifts[1].Fields) {
		undone[field.Path.String()] = field.Undone
	}
	assert.Subset(t, undone, map[string]bool{"data.colour": true, "spec.size": false})
	assert.Nil(t, drifts[2].Live)
}
