package check_test

import (
	"strings"
	"testing"

	"github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/internal/deploy/flux"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
)

func TestFluxReleases(t *testing.T) {
	action := flux.Action{ServerSide: "auto", TakeOwnership: true, CRDs: deploy.CreateCRDs}
	usual := flux.HelmRelease{OnInstall: action, OnUpgrade: action, FollowsRevision: true}
	byFlux := func(s pt.Scenario, edit func(*flux.HelmRelease)) pt.Scenario {
		release := usual
		if edit != nil {
			edit(&release)
		}
		s.Deployer = release
		return s
	}
	after := func(name string, s pt.Scenario) pt.Scenario {
		s.Offline, s.Base, s.OldName = true, usual, name
		return s
	}
	byVersion := func(r *flux.HelmRelease) { r.FollowsRevision = false }
	config, recoloured := docs(pt.ConfigMap), edited(pt.ConfigMap, "blue", "red")
	claim := pt.Edit(pt.Claim, "storageClassName", "accessModes: [ReadWriteOnce], storageClassName")
	narrower := pt.Scenario{Offline: true, From: docs(), OldCRDs: docs(pt.Definition), CRDs: docs(pt.Edit(pt.Definition, "integer", "string"))}
	postRendered := after("r", recoloured)
	postRendered.Base = flux.HelmRelease{PostRendering: "other"}
	judge(t, map[string]findingCase{
		"it takes ownership":     {byFlux(pt.Scenario{From: docs(), To: config, Live: config}, nil), "", ""},
		"unless told not to":     {byFlux(pt.Scenario{From: docs(), To: config, Live: config}, func(r *flux.HelmRelease) { r.OnUpgrade.TakeOwnership = false }), "blocker not-owned", ""},
		"it unlocks":             {byFlux(pt.Scenario{From: config, To: config, Status: "pending-upgrade"}, nil), "", ""},
		"an immutable field":     {byFlux(after("r", edited(database, "1Gi", "2Gi")), nil), "blocker immutable-field", ""},
		"a rename uninstalls":    {byFlux(after("old", pt.Scenario{From: docs(claim, database), To: docs(claim, pt.Edit(database, "1Gi", "2Gi"))}), nil), "warning renamed, warning data-loss, note restarts", "uninstalls it first.*with the old release"},
		"but for what is kept":   {byFlux(after("old", edited(pt.Annotated(claim, "helm.sh/resource-policy: keep"))), nil), "warning renamed", ""},
		"the same version":       {byFlux(after("r", recoloured), byVersion), "warning not-applied", "does not upgrade the release\\..*ConfigMap shop/config"},
		"also in crds/":          {byFlux(after("r", narrower), byVersion), "warning not-applied", "wait for the next version: CustomResourceDefinition"},
		"crds/ is the same":      {byFlux(after("r", pt.Scenario{From: docs(), OldCRDs: narrower.CRDs, CRDs: narrower.CRDs}), byVersion), "", ""},
		"follows the revision":   {byFlux(after("r", recoloured), nil), "", ""},
		"another post-renderer":  {byFlux(postRendered, byVersion), "", ""},
		"which is not known":     {byFlux(recoloured, byVersion), "warning not-applied", "unless its post-renderers"},
		"it creates a new CRD":   {byFlux(pt.Scenario{Offline: true, From: docs(), CRDs: docs(pt.Definition), To: docs(pt.Gadget)}, nil), "note crd-pending", ""},
		"and overwrites one":     {byFlux(narrower, nil), "warning crd-breaking", ""},
		"but not client-side":    {byFlux(narrower, func(r *flux.HelmRelease) { r.OnUpgrade.ServerSide = "false" }), "warning crd-not-upgraded", "spec.upgrade.crds to CreateReplace"},
		"crds/ is for CRDs":      {byFlux(pt.Scenario{From: docs(), CRDs: config, Refusals: map[string]error{"config": pt.Refusal(422, "no")}}, nil), "", ""},
		"unless it replaces":     {byFlux(narrower, func(r *flux.HelmRelease) { r.OnUpgrade.CRDs = deploy.ReplaceCRDs }), "warning crd-breaking", ""},
		"suspended":              {byFlux(recoloured, func(r *flux.HelmRelease) { r.Suspended = true }), "warning not-applied", "until it is resumed"},
		"suspended and the same": {byFlux(edited(pt.ConfigMap), func(r *flux.HelmRelease) { r.Suspended = true }), "", ""},
	})
}

func TestSyncs(t *testing.T) {
	synced := func(s pt.Scenario, options ...string) pt.Scenario {
		s.Deployer = argocd.Application{Automated: &argocd.Automated{Prune: true, AllowEmpty: true}, SyncOptions: options, Finalizers: []string{argocd.Finalizer}}
		s.Base = s.Deployer
		return s
	}
	byFlux := func(s pt.Scenario, k flux.Kustomization) pt.Scenario {
		k.HasTargetNamespace = true
		s.Deployer = k
		return s
	}
	const onServer = "ServerSideApply=true"
	offline := func(s pt.Scenario) pt.Scenario { s.Offline = true; return s }
	large := offline(pt.Scenario{To: docs(pt.Edit(pt.Definition, "type: integer", "type: integer, description: "+strings.Repeat("a", 262144)))})
	claim := pt.Edit(pt.Claim, "storageClassName", "accessModes: [ReadWriteOnce], storageClassName")
	gizmos := docs(pt.Edit(pt.Gadget, "adget", "izmo"), pt.Edit(pt.Definition, "adget", "izmo"))
	normalized := func(s pt.Scenario) pt.Scenario { return byFlux(s, flux.Kustomization{}) }
	misspelt := edited(pt.ConfigMap, " data:", " date:")
	shrinking := edited("{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {a: one, b: two}}", ", b: two", "")
	judge(t, map[string]findingCase{
		"an unknown field":       {synced(offline(misspelt), onServer), "blocker rejected", "unknown field"},
		"which Flux drops":       {normalized(offline(misspelt)), "warning not-applied", "Flux drops.*date"},
		"before the server":      {normalized(misspelt), "warning not-applied", "Flux drops.*date"},
		"stringData shrinks":     {synced(offline(shrinking), onServer), "warning not-applied", "drops b"},
		"and Flux sends data":    {normalized(offline(shrinking)), "", ""},
		"it takes what is there": {synced(pt.Scenario{To: docs(pt.ConfigMap), Live: docs(pt.ConfigMap)}), "", ""},
		"a CRD beside its kind":  {synced(pt.Scenario{To: gizmos}), "note crd-pending", ""},
		"and with no cluster":    {synced(offline(pt.Scenario{From: docs(), To: gizmos})), "note crd-pending", ""},
		"a large CRD":            {synced(large), "blocker rejected", "262144.*ServerSideApply=true"},
		"on the server":          {synced(large, onServer), "", ""},
		"a claim is pruned":      {synced(pt.Scenario{From: docs(claim)}), "warning data-loss", "annotate.*Prune=false,Delete=false"},
		"or is not":              {synced(pt.Scenario{From: docs(claim)}, "Prune=false"), "warning orphan", "it has the sync option Prune=false"},
		"the entry leaves":       {synced(pt.Scenario{Command: "uninstall", From: docs(claim)}, "Prune=false"), "warning data-loss", ""},
		"a Job changes":          {synced(offline(edited(migration, "c:1", "c:2"))), "blocker immutable-field", "so that Argo CD creates"},
		"and is forced":          {byFlux(offline(edited(migration, "c:1", "c:2")), flux.Kustomization{Force: true}), "", ""},
		"a claim is forced":      {byFlux(offline(edited(claim, "fast", "slow")), flux.Kustomization{Force: true}), "warning data-loss", "cannot be updated"},
		"it is only created":     {normalized(offline(edited(pt.Annotated(migration, flux.MarkPrefix+"ssa: IfNotPresent"), "c:1", "c:2"))), "", ""},
		"no namespace":           {offline(pt.Scenario{To: docs(pt.ConfigMap), Deployer: flux.Kustomization{}}), "blocker rejected", "not specified.*Kustomization's targetNamespace"},
		"of an unknown scope":    {offline(pt.Scenario{To: docs(pt.Gadget), Deployer: flux.Kustomization{}}), "", ""},
	})
}
