package argocd

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
)

func scriptOf(t *testing.T, a Application, from, to []string) deploy.Script {
	arrange := func(from, to *side.Side) { from.Objects, to.Objects = Arrange(from.Objects), Arrange(to.Objects) }
	return pt.Scenario{Deployer: a, Base: a, Offline: true, From: from, To: to, EditSides: arrange}.Script(t)
}

func config(name, annotations, data string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + ", annotations: {" + annotations + "}}, data: {" + data + "}}"
}

func TestWhetherASyncStarts(t *testing.T) {
	blue, red := config("a", "", "colour: blue"), config("a", "", "colour: red")
	plain, hook := config("b", "", ""), config("b", hookOn+"PreSync", "")
	ignoring, notPruning := pruning(), Application{Automated: &Automated{}}
	ignoring.Ignore = []IgnoreDifferences{{Kind: "ConfigMap", JSONPointers: []string{"/data/colour"}}}
	const both, forced = "apply a, apply b, await manifest", own + "'Force=true,Replace=true'"
	for name, c := range map[string]struct {
		Application
		from, to []string
		actions  string
		unsynced deploy.UnsyncedBecause
	}{
		"an edit writes all":          {pruning(), []string{blue, plain}, []string{red, plain}, both, 0},
		"or what differs":             {pruning("ApplyOutOfSyncOnly=true"), []string{blue, plain}, []string{red, plain}, "apply a, await manifest", 0},
		"a comment":                   {pruning("Replace=true"), []string{blue}, []string{"# new\n" + blue}, "", 0},
		"a forced bystander":          {pruning(), []string{blue, config("b", forced, "")}, []string{red, config("b", forced, "")}, "apply a, delete b, create b, await manifest", 0},
		"a new hook":                  {pruning(), []string{blue}, []string{blue, hook}, "", deploy.HookStartsNoSync},
		"a hook that leaves":          {pruning(), []string{blue, hook}, []string{blue}, "", 0},
		"an object that turns hook":   {pruning(), []string{blue, plain}, []string{blue, hook}, "delete b, create b, await b, apply a, await manifest", 0},
		"one of the same wave":        {pruning(), []string{blue, plain}, []string{blue, config("b", hookOn+"Sync", "")}, "delete b, apply a, await manifest", deploy.HookIsTakenForPruned},
		"and is not pruned":           {notPruning, []string{blue, plain}, []string{blue, hook}, "", deploy.HookStartsNoSync},
		"a hook that turns object":    {pruning(), []string{blue, hook}, []string{blue, plain}, both, 0},
		"an object that leaves":       {pruning(), []string{blue, plain}, []string{blue}, "delete b, apply a, await manifest", 0},
		"without prune":               {notPruning, []string{blue, plain}, []string{blue}, "", 0},
		"the last one":                {pruning(), []string{blue}, nil, "", 0},
		"one that is never pruned":    {pruning(), []string{blue, config("b", own+"Prune=false", "")}, []string{blue}, "apply a, await manifest", 0},
		"an extraneous one":           {pruning(), []string{blue, config("b", compareOptionsAnnotation+": IgnoreExtraneous", "")}, []string{blue}, "", 0},
		"an ignored field":            {ignoring, []string{blue}, []string{red}, "", deploy.IgnoredStartsNoSync},
		"a key of a replaced object":  {pruning("Replace=true"), []string{config("a", "", "colour: blue, size: s")}, []string{blue}, "", deploy.RemovalStartsNoSync},
		"a key of an applied object":  {pruning(), []string{config("a", "", "colour: blue, size: s")}, []string{blue}, "apply a, await manifest", 0},
		"a field that is not known":   {pruning(), []string{blue}, []string{pt.Edit(blue, " data:", " date: {}, data:")}, "apply a, await manifest", 0},
		"a kind that is never synced": {pruning(), []string{blue}, []string{blue, object("Event", "e", "")}, "", deploy.KindIsExcluded},
	} {
		script := scriptOf(t, c.Application, c.from, c.to)
		unsynced, _ := deploy.Find[deploy.Unsynced](script.Notes)
		assert.Equal(t, c.actions, pt.Actions(script), name)
		assert.Equal(t, c.unsynced, unsynced.Because, name)
	}
}

func TestAFirstApplyOnTheServerSeesNoRemoval(t *testing.T) {
	const web = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: web, env: [{name: A}, {name: B}]}]}}}}"
	s := pt.Scenario{Deployer: pruning("ServerSideApply=true"), Base: pruning(), Offline: true, From: []string{web}, To: []string{pt.Edit(web, ", {name: B}", "")}}
	assert.Empty(t, s.Script(t).Actions)
	s.Base = s.Deployer
	assert.NotEmpty(t, s.Script(t).Actions)
}

func TestWaves(t *testing.T) {
	from := []string{config("old-early", waveOf+"'-1'", ""), config("old-late", waveOf+"'1'", ""), config("old-last", own+"PruneLast=true", "")}
	to := []string{
		config("late", waveOf+"'1'", ""), config("middle", "", ""), config("among", hookOn+"Sync", ""), object("Namespace", "shop", waveOf+"'5'"),
		config("before", hookOn+"PreSync, argocd.argoproj.io/hook-delete-policy: HookSucceeded", ""), config("after", hookOn+"PostSync", ""),
	}
	assert.Equal(t, "apply shop, apply before, await before, delete old-late, delete among, create among, apply middle, await among, delete old-early, apply late, "+
		"delete old-last, await manifest, delete after, create after, await after, delete before", pt.Actions(scriptOf(t, pruning(), from, to)))
}

func TestARespectedFieldKeepsItsValue(t *testing.T) {
	a := pruning(respectIgnoreDifferences)
	a.Ignore = []IgnoreDifferences{{Kind: "*", JSONPointers: []string{"/data/colour", "/data/old", "/data/new"}}}
	script := scriptOf(t, a, []string{config("a", "", "colour: blue, size: s, old: x")}, []string{config("a", "", "colour: red, size: l, new: x")})
	assert.Equal(t, map[string]any{"colour": "blue", "size": "l", "old": "x"}, script.Items[0].Desired.Fields()["data"])
	assert.Equal(t, deploy.IgnoredIsRespected, script.Notes[0].(deploy.Unsynced).Because)
}
