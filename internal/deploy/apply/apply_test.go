package apply

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func docs(documents ...string) []string { return append([]string{}, documents...) }

func always(options Options) Rules {
	return Rules{Cascades: true, Options: func(*manifest.Object) Options { return options }}
}

// asSyncHooks does what a source does with Helm's hooks.
func asSyncHooks(_, to *side.Side) {
	for _, object := range to.Objects {
		if object.Hook != nil {
			object.Hook.Events = []string{map[string]string{"pre-install": PreSync, "post-install": PostSync}[object.Hook.Events[0]]}
		}
	}
}

func TestScripts(t *testing.T) {
	config, red := docs(pt.ConfigMap), docs(pt.Edit(pt.ConfigMap, "blue", "red"))
	hooks := docs(pt.Hook(pt.Job, "post-install"), pt.Hook(pt.Edit(pt.Job, "name: job", "name: first"), "pre-install", "hook-failed"), pt.ConfigMap)
	orphaning := always(Options{})
	orphaning.Cascades = false
	for name, c := range map[string]struct {
		pt.Scenario
		want string
	}{
		"it writes and prunes": {pt.Scenario{Deployer: always(Options{}), From: docs(pt.Claim), To: config}, "apply config, delete data, await manifest"},
		"between its hooks":    {pt.Scenario{Deployer: always(Options{}), EditSides: asSyncHooks, To: hooks}, "apply first, await first, apply config, await manifest, delete job, create job, await job"},
		"or without them":      {pt.Scenario{Deployer: always(Options{}), EditSides: asSyncHooks, To: hooks, Flags: deploy.Flags{NoHooks: true}}, "apply config"},
		"it skips":             {pt.Scenario{Deployer: always(Options{Skipped: true}), From: docs(pt.Claim), To: config}, "await manifest"},
		"it only creates":      {pt.Scenario{Deployer: always(Options{OnlyCreate: true}), Offline: true, From: config, To: red}, "create-if-missing config, await manifest"},
		"it is removed":        {pt.Scenario{Deployer: always(Options{}), Command: "uninstall", From: config}, "delete config, await manifest"},
		"and leaves all":       {pt.Scenario{Deployer: orphaning, Command: "uninstall", Offline: true, From: config}, "await manifest"},
	} {
		assert.Equal(t, c.want, pt.Actions(c.Script(t)), name)
	}
}

func TestMethods(t *testing.T) {
	for _, c := range []struct {
		Options
		want merge.Method
	}{
		{Options{}, merge.Method{ThreeWayJSON: true}},
		{Options{ServerSide: true}, merge.Method{ServerSide: true, ForceConflicts: true, Migrate: true}},
		{Options{Replace: true}, merge.Method{Replace: true}},
	} {
		script := pt.Scenario{Deployer: always(c.Options), To: docs(pt.ConfigMap)}.Script(t)
		assert.Equal(t, plan.Install, script.Name)
		assert.Equal(t, c.want, script.Actions[0].(*deploy.Write).Method)
	}
}

func TestNothingIsPrunedIfNothingWouldBeLeft(t *testing.T) {
	rules := always(Options{})
	rules.KeptIfEmpty = true
	for want, to := range map[deploy.KeptBecause][]string{deploy.EntryWouldBeEmpty: docs(pt.Hook(pt.Job, "pre-install")), deploy.NotKept: docs(pt.ConfigMap)} {
		result, err := pt.Scenario{Deployer: rules, From: docs(pt.Claim), To: to, EditSides: asSyncHooks}.Run(t)
		require.NoError(t, err)
		assert.Equal(t, want, result.Outcomes[1].Kept.Because)
	}
}
