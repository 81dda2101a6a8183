package flux

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func docs(documents ...string) []string { return append([]string{}, documents...) }

func TestScriptsOfAKustomization(t *testing.T) {
	marked := func(mark string) []string { return docs(pt.Annotated(pt.ConfigMap, MarkPrefix+mark)) }
	config, none := docs(pt.ConfigMap), func(*manifest.Object) bool { return false }
	takenOver := func(inTime bool) func(*manifest.Object) *Taker {
		return func(*manifest.Object) *Taker { return &Taker{InTime: inTime} }
	}
	for name, c := range map[string]struct {
		by       Kustomization
		from, to []string
		want     string
	}{
		"it applies":              {Kustomization{}, config, config, "apply config"},
		"it is suspended":         {Kustomization{Suspended: true}, nil, config, ""},
		"it only creates":         {Kustomization{}, nil, marked("ssa: IfNotPresent"), "create-if-missing config"},
		"a paused object stays":   {Kustomization{Prune: true}, config, marked("reconcile: disabled"), ""},
		"the old spec loses it":   {Kustomization{Interim: &Interim{Prune: true, Has: none}}, config, config, "delete config, apply config"},
		"unless it did not prune": {Kustomization{Interim: &Interim{Has: none}}, config, config, "apply config"},
		"it is deleted itself":    {Kustomization{Circumstances: Circumstances{Upset: &Upset{}}}, config, config, "delete config, apply config"},
		"another is in time":      {Kustomization{Prune: true, TakerOf: takenOver(true)}, config, nil, ""},
		"another is in a race":    {Kustomization{Prune: true, TakerOf: takenOver(false)}, config, nil, "delete config"},
	} {
		assert.Equal(t, c.want, pt.Actions(pt.Scenario{Deployer: c.by, Offline: true, From: c.from, To: c.to}.Script(t)), name)
	}
}

func TestWhatADeletedKustomizationKeeps(t *testing.T) {
	for _, c := range []struct {
		Kustomization
		keeps bool
	}{
		{Kustomization{Prune: true}, false},
		{Kustomization{}, true},
		{Kustomization{DeletionPolicy: "Delete"}, false},
		{Kustomization{Prune: true, DeletionPolicy: "Orphan"}, true},
		{Kustomization{Prune: true, Suspended: true}, true},
		{Kustomization{Prune: true, Orphaned: true}, true},
	} {
		assert.Equal(t, c.keeps, c.KeptOnRemoval().Stays(), c)
	}
}

func TestScriptsOfAHelmRelease(t *testing.T) {
	action := Action{ServerSide: "auto", TakeOwnership: true, CRDs: deploy.CreateCRDs}
	byVersion := HelmRelease{OnInstall: action, OnUpgrade: action, Cascades: true}
	with := func(edit func(*HelmRelease)) HelmRelease {
		release := byVersion
		edit(&release)
		return release
	}
	byRevision := with(func(r *HelmRelease) { r.FollowsRevision = true })
	config, red, kept := docs(pt.ConfigMap), docs(pt.Edit(pt.ConfigMap, "blue", "red")), pt.Annotated(pt.Claim, "helm.sh/resource-policy: keep")
	otherChart := func(_, to *side.Side) { to.Chart.Name = "other" }
	const upgrade, record = "apply config, await manifest", "prune history, create sh.helm.release.v1.r.v2, "
	const reinstall = "delete config, create-unless-adopting config, await manifest"
	for name, c := range map[string]struct {
		pt.Scenario
		want string
	}{
		"an upgrade":                  {pt.Scenario{Deployer: byRevision, From: config, To: red}, record + upgrade},
		"its records are elsewhere":   {pt.Scenario{Deployer: with(func(r *HelmRelease) { r.FollowsRevision, r.StorageNamespace = true, "flux" }), From: config, To: red}, upgrade},
		"crds/ is for CRDs":           {pt.Scenario{Deployer: byRevision, From: config, To: red, CRDs: docs(pt.Definition, pt.Claim)}, "create-if-missing gadgets.example.com, " + record + upgrade},
		"an edit of the same version": {pt.Scenario{Deployer: byVersion, Base: byVersion, Offline: true, From: config, To: red}, ""},
		"another ciphertext":          {pt.Scenario{Deployer: with(func(r *HelmRelease) { r.Ciphertext = "new" }), Base: byVersion, Offline: true, From: config, To: config}, upgrade},
		"another name":                {pt.Scenario{Deployer: byVersion, Base: byVersion, OldName: "old", Offline: true, From: docs(pt.ConfigMap, kept), To: config}, reinstall},
		"another chart":               {pt.Scenario{Deployer: byVersion, From: config, To: config, EditSides: otherChart}, reinstall},
		"which is renamed in place":   {pt.Scenario{Deployer: with(func(r *HelmRelease) { r.RenamesChartInPlace = true }), From: config, To: config, EditSides: otherChart}, record + upgrade},
		"it leaves":                   {pt.Scenario{Deployer: byVersion, Command: "uninstall", From: config}, "delete config, await manifest"},
		"and is not pruned":           {pt.Scenario{Deployer: with(func(r *HelmRelease) { r.Cascades = false }), Command: "uninstall", Offline: true, From: config}, ""},
	} {
		assert.Equal(t, c.want, pt.Actions(c.Script(t)), name)
	}
}

func TestRecordsAreWhereFluxHasPutThem(t *testing.T) {
	release, moved := merge.Release{Namespace: "shop", Name: "web"}, &Previous{Release: merge.Release{Namespace: "old", Name: "site"}}
	for want, deployer := range map[store.Name]HelmRelease{
		{Namespace: "shop", Name: "web"}: {}, {Namespace: "flux", Name: "web"}: {StorageNamespace: "flux"}, {Namespace: "old", Name: "site"}: {Live: moved},
	} {
		name, kept := deployer.Records(release)
		assert.True(t, kept)
		assert.Equal(t, want, name)
	}
}
