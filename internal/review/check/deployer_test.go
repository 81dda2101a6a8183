package check_test

import (
	"strings"
	"testing"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func TestFluxReleases(t *testing.T) {
	action := deploy.Action{ServerSide: "auto", TakeOwnership: true, CRDs: deploy.CreateCRDs}
	usual := deploy.Release{Install: action, Upgrade: action, FollowsRevision: true}
	byFlux := func(s pt.Scenario, edit func(*deploy.Rules)) pt.Scenario {
		release := usual
		s.Deployer = &deploy.Rules{Name: "Flux", FieldManager: "helm-controller", Release: &release}
		if edit != nil {
			edit(s.Deployer)
		}
		return s
	}
	after := func(name string, s pt.Scenario) pt.Scenario {
		s.Offline, s.Previous = true, &deploy.Previous{Namespace: "shop", Name: name}
		return s
	}
	byVersion := func(rules *deploy.Rules) { rules.Release.FollowsRevision = false }
	config, recoloured := docs(pt.ConfigMap), edited(pt.ConfigMap, "blue", "red")
	claim := pt.Edit(pt.Claim, "storageClassName", "accessModes: [ReadWriteOnce], storageClassName")
	narrower := pt.Scenario{Offline: true, From: docs(), OldCRDs: docs(pt.Definition), CRDs: docs(pt.Edit(pt.Definition, "integer", "string"))}
	postRendered := after("r", recoloured)
	postRendered.Previous.PostRendering = "other"
	judge(t, map[string]findingCase{
		"it takes ownership":     {byFlux(pt.Scenario{From: docs(), To: config, Live: config}, nil), "", ""},
		"unless told not to":     {byFlux(pt.Scenario{From: docs(), To: config, Live: config}, func(r *deploy.Rules) { r.Release.Upgrade.TakeOwnership = false }), "blocker not-owned", ""},
		"it unlocks":             {byFlux(pt.Scenario{From: config, To: config, Status: "pending-upgrade"}, nil), "", ""},
		"an immutable field":     {byFlux(after("r", edited(database, "1Gi", "2Gi")), nil), "blocker immutable-field", ""},
		"a rename uninstalls":    {byFlux(after("old", pt.Scenario{From: docs(claim, database), To: docs(claim, pt.Edit(database, "1Gi", "2Gi"))}), nil), "warning renamed, warning data-loss", "uninstalls it first.*with the old release"},
		"but for what is kept":   {byFlux(after("old", edited(pt.Annotated(claim, "helm.sh/resource-policy: keep"))), nil), "warning renamed", ""},
		"the same version":       {byFlux(after("r", recoloured), byVersion), "warning not-applied", "does not upgrade the release\\..*ConfigMap shop/config"},
		"also in crds/":          {byFlux(after("r", narrower), byVersion), "warning not-applied", "wait for the next upgrade: CustomResourceDefinition"},
		"crds/ is the same":      {byFlux(after("r", pt.Scenario{From: docs(), OldCRDs: narrower.CRDs, CRDs: narrower.CRDs}), byVersion), "", ""},
		"follows the revision":   {byFlux(after("r", recoloured), nil), "", ""},
		"another post-renderer":  {byFlux(postRendered, byVersion), "", ""},
		"which is not known":     {byFlux(recoloured, byVersion), "warning not-applied", "unless its post-renderers"},
		"it creates a new CRD":   {byFlux(pt.Scenario{Offline: true, From: docs(), CRDs: docs(pt.Definition), To: docs(pt.Gadget)}, nil), "note crd-pending", ""},
		"and leaves an old one":  {byFlux(narrower, nil), "warning crd-not-upgraded", "spec.upgrade.crds to CreateReplace"},
		"crds/ is for CRDs":      {byFlux(pt.Scenario{From: docs(), CRDs: config, Refusals: map[string]error{"config": pt.Refusal(422, "no")}}, nil), "", ""},
		"unless it replaces":     {byFlux(narrower, func(r *deploy.Rules) { r.Release.Upgrade.CRDs = deploy.ReplaceCRDs }), "warning crd-breaking", ""},
		"suspended":              {byFlux(recoloured, func(r *deploy.Rules) { r.Suspended = true }), "warning not-applied", "until it is resumed"},
		"suspended and the same": {byFlux(edited(pt.ConfigMap), func(r *deploy.Rules) { r.Suspended = true }), "", ""},
	})
}

func TestSyncs(t *testing.T) {
	synced := func(s pt.Scenario, options deploy.Options) pt.Scenario {
		options.KeepWith, options.ServerSideWith = "example.com/prune=false", "ServerSideApply=true"
		s.Deployer = &deploy.Rules{Name: "Argo CD", Cascades: true, Sync: &deploy.Sync{
			Options: func(*manifest.Object) deploy.Options { return options },
			Marked:  func(*manifest.Object) (_, _ map[string]string) { return nil, nil },
		}}
		return s
	}
	offline := func(s pt.Scenario) pt.Scenario { s.Offline = true; return s }
	large := offline(pt.Scenario{To: docs(pt.Edit(pt.Definition, "type: integer", "type: integer, description: "+strings.Repeat("a", 262144)))})
	claim := pt.Edit(pt.Claim, "storageClassName", "accessModes: [ReadWriteOnce], storageClassName")
	gizmos := docs(pt.Edit(pt.Gadget, "adget", "izmo"), pt.Edit(pt.Definition, "adget", "izmo"))
	normalized := func(s pt.Scenario) pt.Scenario {
		s = synced(s, deploy.Options{ServerSide: true})
		s.Deployer.Name, s.Deployer.Sync.Normalizes = "Flux", true
		return s
	}
	misspelt := edited(pt.ConfigMap, " data:", " date:")
	shrinking := edited("{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {a: one, b: two}}", ", b: two", "")
	judge(t, map[string]findingCase{
		"an unknown field":       {synced(offline(misspelt), deploy.Options{ServerSide: true}), "blocker rejected", "unknown field"},
		"which Flux drops":       {normalized(offline(misspelt)), "warning not-applied", "Flux drops.*date"},
		"before the server":      {normalized(misspelt), "warning not-applied", "Flux drops.*date"},
		"stringData shrinks":     {synced(offline(shrinking), deploy.Options{ServerSide: true}), "warning not-applied", "drops b"},
		"and Flux sends data":    {normalized(offline(shrinking)), "", ""},
		"it takes what is there": {synced(pt.Scenario{To: docs(pt.ConfigMap), Live: docs(pt.ConfigMap)}, deploy.Options{}), "", ""},
		"a CRD beside its kind":  {synced(pt.Scenario{To: gizmos}, deploy.Options{}), "note crd-pending", ""},
		"and with no cluster":    {synced(offline(pt.Scenario{From: docs(), To: gizmos}), deploy.Options{}), "note crd-pending", ""},
		"a large CRD":            {synced(large, deploy.Options{}), "blocker rejected", "262144.*ServerSideApply=true"},
		"on the server":          {synced(large, deploy.Options{ServerSide: true}), "", ""},
		"a claim is pruned":      {synced(pt.Scenario{From: docs(claim)}, deploy.Options{}), "warning data-loss", "annotate.*example.com/prune=false"},
		"or is not":              {synced(pt.Scenario{From: docs(claim)}, deploy.Options{Kept: "pruning is off"}), "warning orphan", "pruning is off"},
		"the entry leaves":       {synced(pt.Scenario{Command: "uninstall", From: docs(claim)}, deploy.Options{Kept: "pruning is off"}), "warning data-loss", ""},
		"a Job changes":          {synced(offline(edited(migration, "c:1", "c:2")), deploy.Options{}), "blocker immutable-field", "so that Argo CD creates"},
		"and is forced":          {synced(offline(edited(migration, "c:1", "c:2")), deploy.Options{Recreate: true}), "", ""},
		"a claim is forced":      {synced(offline(edited(claim, "fast", "slow")), deploy.Options{Recreate: true}), "warning data-loss", "cannot be updated"},
		"it is only created":     {synced(offline(edited(migration, "c:1", "c:2")), deploy.Options{OnlyCreate: true}), "", ""},
	})
}
