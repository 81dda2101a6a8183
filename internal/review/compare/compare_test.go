package compare_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/compare"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
)

func docs(documents ...string) []string { return append([]string{}, documents...) }

func TestOf(t *testing.T) {
	config, red := docs(pt.ConfigMap), pt.Edit(pt.ConfigMap, "blue", "red")
	threeWay, hook := deploy.Checks{ThreeWay: true}, pt.Hook(pt.ConfigMap, "pre-upgrade", "hook-succeeded")
	for name, c := range map[string]struct {
		pt.Scenario
		want []string
	}{
		"stored sees no drift":          {pt.Scenario{From: config, To: config, Live: docs(red)}, nil},
		"three-way does":                {pt.Scenario{From: config, To: config, Live: docs(red), Checks: threeWay}, docs("change")},
		"an equal copy":                 {pt.Scenario{From: config, To: docs(pt.ConfigMap, pt.ConfigMap)}, nil},
		"an equal copy, three-way":      {pt.Scenario{From: config, To: docs(pt.ConfigMap, pt.ConfigMap), Checks: threeWay}, nil},
		"another copy":                  {pt.Scenario{From: config, To: docs(pt.ConfigMap, red)}, docs("add")},
		"an adoption":                   {pt.Scenario{To: config, Live: config, Checks: deploy.Checks{ThreeWay: true}, Flags: deploy.Flags{TakeOwnership: true}}, docs("adopt")},
		"an orphan":                     {pt.Scenario{From: docs(pt.Annotated(pt.ConfigMap, "helm.sh/resource-policy: keep"))}, docs("orphan")},
		"a hook that leaves nothing":    {pt.Scenario{From: docs(hook), To: docs(hook), Gone: docs("config"), Checks: threeWay}, nil},
		"still counts if it changes":    {pt.Scenario{From: docs(hook), To: docs(pt.Edit(hook, "blue", "red")), Gone: docs("config"), Checks: threeWay}, docs("change")},
		"a failed install":              {pt.Scenario{From: config, To: config, Status: "failed"}, docs("add")},
		"an uninstalled one comes back": {pt.Scenario{Command: "rollback", From: docs(pt.ConfigMap, pt.Claim), To: config, Status: "uninstalled", Gone: docs("config", "data")}, docs("add")},
		"an uninstall":                  {pt.Scenario{Command: "uninstall", From: docs(pt.ConfigMap, pt.Claim), Gone: docs("data")}, docs("remove")},
		"crds, if they are asked for":   {pt.Scenario{From: docs(), CRDs: docs(pt.Definition), Checks: deploy.Checks{IncludeCRDs: true}}, docs("add")},
	} {
		o, err := c.Run(t)
		require.NoError(t, err, name)
		comparison := compare.Of(o, side.Side{})
		var actions []string
		for _, change := range diff.Objects(comparison.Before, comparison.After, diff.Options{Actions: comparison.Actions}).Changes {
			actions = append(actions, string(change.Action))
		}
		assert.Equal(t, c.want, actions, name)
	}
}
