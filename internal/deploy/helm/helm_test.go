package helm_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	sdk "github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
	"github.com/helm-diff2/helm-diff2/plan"
)

const helm4 = "v4.2.0"

func docs(documents ...string) []string { return append([]string{}, documents...) }

func TestItemsAreInHelmsOrder(t *testing.T) {
	named := func(name string) string { return pt.Edit(pt.ConfigMap, "config", name) }
	script := pt.Scenario{
		From: docs(named("leaves"), named("stays")), CRDs: docs(pt.Definition),
		To: docs(pt.Hook(named("last"), "post-upgrade"), named("stays"), pt.Hook(named("both"), "pre-upgrade,post-upgrade"),
			pt.Annotated(named("light"), "helm.sh/hook: pre-upgrade, helm.sh/hook-weight: '-1'"), pt.Hook(named("never"), "pre-install")),
	}.Script(t)
	var names []string
	for _, item := range script.Items[2:] {
		names = append(names, item.Object().Name)
	}
	assert.Equal(t, []string{"gadgets.example.com", "light", "both", "stays", "leaves", "last", "never"}, names)
	assert.Equal(t, []plan.Hook{
		{Event: "pre-upgrade", Kind: "ConfigMap", Name: "light"}, {Event: "pre-upgrade", Kind: "ConfigMap", Name: "both"},
		{Event: "post-upgrade", Kind: "ConfigMap", Name: "both"}, {Event: "post-upgrade", Kind: "ConfigMap", Name: "last"},
	}, script.Hooks())
}

func TestMethodAndObstacle(t *testing.T) {
	deployed, applied := &sdk.Release{Status: "deployed"}, &sdk.Release{Status: "deployed", ServerSide: true}
	of := func(last *sdk.Release) store.History {
		return store.History{Last: last, Deployed: last, ListedLast: last.Status}
	}
	uninstalled := &sdk.Release{Status: "uninstalled"}
	for name, c := range map[string]struct {
		version  string
		history  store.History
		flags    deploy.Flags
		method   merge.Method
		obstacle deploy.Obstacle
	}{
		"Helm 3 ignores the record":  {version: "v3.19.0", history: of(applied)},
		"auto follows the record":    {version: helm4, history: of(applied), method: merge.Method{ServerSide: true, StrictReplace: true}},
		"a move to server-side":      {helm4, of(deployed), deploy.Flags{ServerSide: "true"}, merge.Method{ServerSide: true, Migrate: true, StrictReplace: true}, deploy.NoObstacle},
		"force needs server-side":    {helm4, of(deployed), deploy.Flags{ForceConflicts: true}, merge.Method{ForceConflicts: true, StrictReplace: true}, deploy.ForceConflictsClientSide},
		"pending":                    {version: "v3.19.0", history: store.History{Last: &sdk.Release{Status: "pending-upgrade"}, Deployed: deployed}, obstacle: deploy.InProgress},
		"uninstalled":                {version: "v3.19.0", history: store.History{Last: uninstalled}, obstacle: deploy.Uninstalled},
		"uninstalled, and installed": {version: "v3.19.0", history: store.History{Last: uninstalled, ListedLast: "uninstalled"}, flags: deploy.Flags{Install: true}},
		"10 sorts before 9":          {"v3.19.0", store.History{Last: uninstalled, ListedLast: "superseded"}, deploy.Flags{Install: true}, merge.Method{}, deploy.ListedOutOfOrder},
	} {
		command, err := helm.Client{Version: sdk.Version{Version: c.version}, History: c.history, Flags: c.flags}.Upgrade()
		require.NoError(t, err, name)
		assert.Equal(t, c.method, command.Method, name)
		assert.Equal(t, c.obstacle, command.Obstacle, name)
	}
	_, err := helm.Client{}.Upgrade()
	assert.ErrorAs(t, err, new(*store.NotFoundError))
}

func TestActions(t *testing.T) {
	config, job := docs(pt.ConfigMap), pt.Hook(pt.Job, "pre-install,pre-delete,post-rollback", "before-hook-creation", "hook-succeeded")
	const record = "prune history, create sh.helm.release.v1.r."
	const runsJob = "delete job, create job, await job, delete job"
	for name, c := range map[string]struct {
		pt.Scenario
		want string
	}{
		"an install": {
			pt.Scenario{CRDs: docs(pt.Definition), To: docs(pt.ConfigMap, job), Flags: deploy.Flags{CreateNamespace: true}},
			"create-if-missing gadgets.example.com, create-if-missing shop, " + record + "v1, " + runsJob + ", create-unless-adopting config, await manifest",
		},
		"Helm 4 applies crds/":      {pt.Scenario{Helm: helm4, CRDs: docs(pt.Definition)}, "apply gadgets.example.com, " + record + "v1, await manifest"},
		"unless it is told not to":  {pt.Scenario{Helm: helm4, CRDs: docs(pt.Definition), Flags: deploy.Flags{SkipCRDs: true}}, record + "v1, await manifest"},
		"an upgrade":                {pt.Scenario{From: docs(pt.Claim), To: docs(pt.ConfigMap, job), CRDs: docs(pt.Definition)}, record + "v2, apply config, delete data, await manifest"},
		"with no hooks":             {pt.Scenario{To: docs(job), Flags: deploy.Flags{NoHooks: true}}, record + "v1"},
		"with no cluster":           {pt.Scenario{Offline: true, From: config, To: config}, "apply config, await manifest"},
		"a rollback":                {pt.Scenario{Command: "rollback", From: config, To: docs(job)}, record + "v2, delete config, await manifest, " + runsJob},
		"an uninstall":              {pt.Scenario{Command: "uninstall", From: docs(pt.ConfigMap, job), OldCRDs: docs(pt.Definition)}, runsJob + ", delete config, await manifest"},
		"which keeps by any policy": {pt.Scenario{Command: "uninstall", From: docs(pt.Annotated(pt.ConfigMap, "helm.sh/resource-policy: other"))}, "await manifest"},
		"of nothing":                {pt.Scenario{Command: "uninstall"}, ""},
	} {
		assert.Equal(t, c.want, pt.Actions(c.Script(t)), name)
	}
}

func TestObjections(t *testing.T) {
	generated, both := pt.Edit(pt.ConfigMap, "name: config", "generateName: a"), pt.Edit(pt.ConfigMap, "name: config", "name: a, generateName: a")
	clientSide := deploy.Flags{ServerSide: "false"}
	for name, c := range map[string]struct {
		pt.Scenario
		want deploy.Objection
	}{
		"no name":                      {pt.Scenario{To: docs(generated)}, deploy.NoName{}},
		"Helm 4.2 just creates it":     {pt.Scenario{Helm: helm4, To: docs(generated), Flags: clientSide}, nil},
		"but cannot apply it":          {pt.Scenario{Helm: helm4, To: docs(generated)}, deploy.NoName{}},
		"and takes only one name":      {pt.Scenario{Helm: helm4, To: docs(both)}, deploy.TwoNames{}},
		"a hook that is deleted first": {pt.Scenario{To: docs(pt.Hook(generated, "pre-install"))}, deploy.NoName{}},
		"and one that is not":          {pt.Scenario{To: docs(pt.Hook(generated, "pre-install", "hook-failed"))}, nil},
	} {
		var objections []deploy.Objection
		for _, action := range c.Script(t).Actions {
			if write, writes := action.(*deploy.Write); writes && !write.Item.IsRecord() {
				objections = append(objections, write.Objection)
			}
		}
		assert.Equal(t, []deploy.Objection{c.want}, objections, name)
	}
}
