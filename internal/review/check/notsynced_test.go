package check_test

import (
	"testing"

	"github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
)

func TestWhatStopsOrHoldsASync(t *testing.T) {
	synced := func(s pt.Scenario, edit func(*argocd.Application)) pt.Scenario {
		a := argocd.Application{Automated: &argocd.Automated{Prune: true}, Destination: argocd.Destination{Namespace: "shop"}}
		if edit != nil {
			edit(&a)
		}
		s.Deployer, s.Base = a, a
		s.EditSides = func(from, to *side.Side) {
			from.Objects, to.Objects = argocd.Arrange(from.Objects), argocd.Arrange(to.Objects)
		}
		return s
	}
	red := pt.Edit(pt.ConfigMap, "blue", "red")
	beside := func(other string) pt.Scenario {
		return pt.Scenario{Offline: true, From: docs(pt.ConfigMap, other), To: docs(red, other)}
	}
	with := func(document, options string) string {
		return pt.Annotated(document, argocd.SyncOptionsAnnotation+": '"+options+"'")
	}
	in := func(namespace string) func(*argocd.Application) {
		return func(a *argocd.Application) {
			a.Project = &argocd.Project{Name: "team", Destinations: []argocd.Destination{{Server: "*", Namespace: namespace}}}
		}
	}
	paused := func(a *argocd.Application) {
		a.Annotations = map[string]string{"argocd.argoproj.io/skip-reconcile": "true"}
	}
	claim := pt.Edit(pt.Claim, "storageClassName", "accessModes: [ReadWriteOnce], storageClassName")
	recoloured, same := pt.Scenario{Offline: true, From: docs(pt.ConfigMap), To: docs(red)}, pt.Scenario{Offline: true, From: docs(red), To: docs(red)}
	adding := func(document string) pt.Scenario {
		return pt.Scenario{Offline: true, From: docs(red), To: docs(red, document)}
	}
	const endpoints = "{apiVersion: v1, kind: Endpoints, metadata: {name: db}}"
	const gone = argocd.HookAnnotation + ": PreSync, argocd.argoproj.io/hook-delete-policy: "
	lastRun := pt.Annotated(migration, gone+"HookSucceeded")
	moving := func(from, to string) pt.Scenario {
		s := synced(recoloured, func(a *argocd.Application) { a.ProjectName = from })
		s.Deployer = synced(recoloured, func(a *argocd.Application) { a.ProjectName = to }).Deployer
		return s
	}
	judge(t, map[string]findingCase{
		"an unseen project":     {moving("default", "team"), "note not-checked", "moves to the project team"},
		"the same one":          {moving("team", "team"), "", ""},
		"a forced claim":        {synced(beside(with(claim, "Force=true,Replace=true")), nil), "warning data-loss", "each sync deletes it"},
		"a forced Job":          {synced(beside(with(migration, "Force=true,Replace=true")), nil), "note restarts", "each sync deletes it"},
		"a replaced Job":        {synced(beside(with(migration, "Replace=true")), nil), "blocker immutable-field", "spec.selector"},
		"a replaced claim":      {synced(beside(with(claim, "Replace=true")), nil), "warning immutable-field", "spec.volumeName"},
		"an applied Job":        {synced(beside(migration), nil), "", ""},
		"a new hook":            {synced(adding(pt.Annotated(migration, argocd.HookAnnotation+": PreSync")), nil), "warning not-applied", "A hook starts no sync"},
		"a claim that is gone":  {synced(beside(pt.Annotated(claim, gone+"'BeforeHookCreation,HookSucceeded'")), nil), "", ""},
		"a Job that is gone":    {synced(pt.Scenario{Offline: true, From: docs(pt.ConfigMap, lastRun), To: docs(red, pt.Edit(lastRun, "c:1", "c:2"))}, nil), "", ""},
		"forced on the server":  {synced(adding(with(migration, "Force=true,ServerSideApply=true")), nil), "blocker rejected", "Force=true"},
		"back to the client":    {synced(pt.Scenario{Offline: true, From: docs(with(pt.ConfigMap, "ServerSideApply=true")), To: docs(red)}, nil), "warning not-applied", "no record"},
		"a confirmation":        {synced(pt.Scenario{Offline: true, From: docs(red, with(migration, "Prune=confirm")), To: docs(red)}, nil), "warning not-applied", "confirm-deletion r"},
		"paused":                {synced(recoloured, paused), "warning not-applied", "skip-reconcile"},
		"paused and the same":   {synced(same, paused), "", ""},
		"a permitted namespace": {synced(recoloured, in("shop")), "", ""},
		"another namespace":     {synced(recoloured, in("other")), "blocker rejected", `team does not permit the namespace "shop"`},
		"as it was before":      {synced(same, in("other")), "", ""},
		"a kind of the cluster": {synced(adding("{apiVersion: v1, kind: Namespace, metadata: {name: a}}"), in("*")), "blocker rejected", "the kind Namespace"},
		"Endpoints":             {synced(adding(endpoints), nil), "note not-checked", "As it is shipped"},
		"which are let through": {synced(adding(endpoints), func(a *argocd.Application) { a.Filter.Known = true }), "", ""},
		"an unknown kind":       {synced(pt.Scenario{To: docs(pt.Edit(pt.Gadget, "adget", "izmo"))}, nil), "blocker unknown-kind", "SkipDryRunOnMissingResource"},
		"that may yet come":     {synced(pt.Scenario{To: docs(with(pt.Edit(pt.Gadget, "adget", "izmo"), "SkipDryRunOnMissingResource=true"))}, nil), "warning unknown-kind", ""},
	})
}
