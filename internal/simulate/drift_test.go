package simulate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
)

func TestDriftInLists(t *testing.T) {
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: pod}, spec: {tolerations: [{key: a}]}}`
	release, gadget := merge.Release{Namespace: "shop", Name: "r"}, pt.Edit(pt.Gadget, "size: 5", "parts: [{size: 1}]")
	for name, c := range map[string]struct{ stored, old, edited, want string }{
		"a rule":                     {pt.Role, "[delete]}", "[delete]}, {verbs: [get]}", "rules[1]"},
		"a list in a rule":           {pt.Role, "[delete]", "[delete], resourceNames: [a]", "rules[0].resourceNames[0]"},
		"an empty list":              {pt.Edit(pt.Gadget, "size: 5", "parts: []"), "[]", "[{size: 1}]", "spec.parts[0]"},
		"a custom resource's item":   {gadget, "1}]", "1}, {size: 2}]", "spec.parts[1]"},
		"a default in an item":       {gadget, "size: 1", "size: 1, matches: [all]", ""},
		"a list that merges by key":  {pt.Deployment, "value: a}", "value: a}, {name: B}", ""},
		"what admission gives a pod": {pod, "{key: a}", "{key: a}, {key: node.kubernetes.io/not-ready}", ""},
	} {
		live := pt.Edit(c.stored, c.old, c.edited, "name: role", `name: role, managedFields: [{manager: kubectl, fieldsV1: {"f:rules": {}}}]`)
		s := pt.Scenario{From: docs(c.stored), Live: docs(pt.OfRelease(live))}
		drifts, err := simulate.Drifts(t.Context(), s.Cluster(t), release, merge.Method{}, pt.Side(t, c.stored))
		require.NoError(t, err)
		var paths []string
		for _, drift := range drifts {
			for _, field := range drift.Fields {
				paths = append(paths, field.Path.String())
			}
		}
		assert.Equal(t, c.want, strings.Join(paths, " "), name)
	}
}
