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

func TestKustomizationOptions(t *testing.T) {
	type decided struct {
		kept, keptOnRemoval  string
		recreate, onlyCreate bool
	}
	const noPrune, marked = "prune: false", MarkPrefix + "prune: disabled"
	for _, c := range []struct {
		Kustomization
		annotations string
		want        decided
	}{
		{Kustomization{Prune: true}, "", decided{}},
		{Kustomization{}, "", decided{kept: noPrune, keptOnRemoval: noPrune}},
		{Kustomization{DeletionPolicy: "Delete", Force: true}, "", decided{kept: noPrune, recreate: true}},
		{Kustomization{Prune: true, DeletionPolicy: "Orphan"}, "", decided{keptOnRemoval: "deletionPolicy: Orphan"}},
		{Kustomization{Prune: true}, MarkPrefix + "prune: Disabled", decided{kept: marked, keptOnRemoval: marked}},
		{Kustomization{Prune: true}, MarkPrefix + "ssa: IfNotPresent, " + MarkPrefix + "force: enabled", decided{recreate: true, onlyCreate: true}},
	} {
		o := c.Rules().Options(pt.Side(t, pt.Annotated(pt.NodePort, c.annotations)).Objects[0])
		assert.True(t, o.ServerSide)
		assert.Equal(t, c.want, decided{o.Kept.Setting, o.KeptOnRemoval.Setting, o.OnImmutable == deploy.Recreate, o.OnlyCreate}, c)
	}
	assert.True(t, Kustomization{Prune: true}.Rules().Cascades)
	assert.False(t, Kustomization{Prune: true, Suspend: true}.Rules().Cascades)
}

func TestCopiedLabelsTrackNothing(t *testing.T) {
	apps := Kustomization{Namespace: "flux-system", Name: "apps"}
	labelled := func(kind string, by Kustomization) *manifest.Object {
		object := pt.Side(t, "{apiVersion: v1, kind: "+kind+", metadata: {name: web}}").Objects[0]
		return object.With(merge.Marked(object, by.labels(), nil), "")
	}
	assert.True(t, apps.tracks(labelled("Service", apps)))
	assert.False(t, apps.tracks(labelled("Service", Kustomization{Namespace: "other", Name: "apps"})))
	assert.False(t, apps.tracks(labelled("Endpoints", apps)))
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
