package deployed

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\n"

func web() merge.Release { return merge.Release{Namespace: "shop", Name: "web"} }

func job() Job {
	env := side.Env{Namespace: "shop", Secrets: &secrets.Set{}}
	return Job{Release: web(), Helm: helm.BuiltIn(4), Flags: simulate.Flags{Install: true, DryRun: simulate.DryRunNone}, Env: env}
}

// chart loads one whose ConfigMap tells what its template has seen.
func chart(t *testing.T, name string) side.Loaded {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "templates"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte("{apiVersion: v2, name: "+name+", version: 1.0.0}"), 0o600))
	template := configMap + "data: {seen: 'revision {{ .Release.Revision }} of {{ .Chart.Version }}'}\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "templates", "all.yaml"), []byte(template), 0o600))
	input := load.Input{Spec: side.Spec{Source: helm.Source{Chart: dir}, KubeVersion: "1.34.0"}}
	loaded, err := load.New(load.Settings{}).Load(t.Context(), load.Helm{Version: helm.BuiltIn(4)}, input, &secrets.Set{})
	require.NoError(t, err)
	return loaded
}

func recorded() State {
	revision := &helm.Release{Name: "web", Namespace: "shop", Status: "deployed", Manifest: configMap, Chart: plan.Chart{Name: "web", Version: "1.0.0+abc", Revision: 4}}
	revision.CRDs = func() ([]helm.File, error) { return nil, nil }
	return State{History: store.History{Last: revision, Deployed: revision, Revisions: 4}}
}

func assumed(t *testing.T, by Deployer) State {
	old, err := side.Stored(recorded().History.Last, job().Env)
	require.NoError(t, err)
	return State{Assumed: &Assumed{By: by, Release: web(), Side: old}}
}

func flux(release deploy.Release) HelmRelease {
	return HelmRelease{Rules: deploy.Rules{Name: "Flux", Cascades: true, Release: &release}}
}

func argo() Sync { return Sync{Rules: deploy.Rules{Name: "Argo CD", Sync: &deploy.Sync{}}} }

func TestWhatTemplatesSee(t *testing.T) {
	renamed := flux(deploy.Release{})
	renamed.Live = &deploy.Previous{Namespace: "shop", Name: "earlier"}
	for name, c := range map[string]struct {
		by          Deployer
		from        State
		chart, seen string
		operation   plan.Operation
	}{
		"a first install":                    {CommandLine{}, State{}, "web", "revision 1 of 1.0.0", plan.Install},
		"an upgrade":                         {CommandLine{}, recorded(), "web", "revision 5 of 1.0.0", plan.Upgrade},
		"an upgrade to another chart":        {CommandLine{}, recorded(), "other", "revision 5 of 1.0.0", plan.Upgrade},
		"new since the base":                 {CommandLine{}, State{Assumed: &Assumed{}}, "web", "revision 1 of 1.0.0", plan.Install},
		"the base is one revision":           {CommandLine{}, assumed(t, CommandLine{}), "web", "revision 2 of 1.0.0", plan.Upgrade},
		"Flux upgrades":                      {flux(deploy.Release{}), recorded(), "web", "revision 5 of 1.0.0", plan.Upgrade},
		"Flux's mark on the version is kept": {flux(deploy.Release{FollowsRevision: true}), recorded(), "web", "revision 5 of 1.0.0+abc", plan.Upgrade},
		"Flux installs another chart anew":   {flux(deploy.Release{}), recorded(), "other", "revision 1 of 1.0.0", plan.Upgrade},
		"and a release of another name":      {renamed, recorded(), "web", "revision 1 of 1.0.0", plan.Upgrade},
		"and one whose records move": {
			flux(deploy.Release{StorageNamespace: "flux"}), assumed(t, flux(deploy.Release{})), "web", "revision 1 of 1.0.0", plan.Upgrade,
		},
	} {
		t.Run(name, func(t *testing.T) {
			upgrade, err := c.by.Upgrade(job(), c.from, chart(t, c.chart))
			require.NoError(t, err)
			assert.Equal(t, c.operation, upgrade.Operation.Name)
			old, _, err := upgrade.Old()
			require.NoError(t, err)
			assert.Equal(t, c.operation == plan.Upgrade, len(old.Objects) == 1)
			rendered, err := upgrade.New.Side(t.Context())
			require.NoError(t, err)
			assert.Contains(t, rendered.Objects[0].Text, "'"+c.seen+"'")
		})
	}
}

func TestWhereRecordsAre(t *testing.T) {
	moved := flux(deploy.Release{StorageNamespace: "flux"})
	moved.Live = &deploy.Previous{Namespace: "old", Name: "earlier"}
	for _, c := range []struct {
		by   Deployer
		want store.Name
	}{
		{CommandLine{}, store.Name{Namespace: "shop", Name: "web"}},
		{flux(deploy.Release{StorageNamespace: "flux"}), store.Name{Namespace: "flux", Name: "web"}},
		{moved, store.Name{Namespace: "old", Name: "earlier"}},
		{argo(), store.Name{}},
	} {
		name, kept := c.by.Records(web())
		assert.Equal(t, c.want, name)
		assert.Equal(t, c.want != store.Name{}, kept)
	}
}

func TestARemovalStartsFromWhatIsDeployed(t *testing.T) {
	tracked := State{tracked: assumed(t, nil).Assumed.Side}
	for name, c := range map[string]struct {
		by   Deployer
		from State
	}{"Helm": {CommandLine{}, recorded()}, "Flux": {flux(deploy.Release{}), recorded()}, "Argo CD": {argo(), tracked}} {
		for objects, from := range []State{{}, c.from} {
			operation, old, err := c.by.Remove(job(), from)
			require.NoError(t, err, name)
			assert.Equal(t, plan.Uninstall, operation.Name, name)
			assert.Len(t, old.Objects, objects, name)
		}
		_, old, err := c.by.Remove(job(), assumed(t, c.by))
		require.NoError(t, err, name)
		assert.Len(t, old.Objects, 1, name)
	}
}

func TestASyncWithOnlyHooksLeftIsAnInstall(t *testing.T) {
	object, hook := &manifest.Object{Name: "web"}, &manifest.Object{Name: "migrate", Hook: &manifest.Hook{}}
	for operation, live := range map[plan.Operation][]*manifest.Object{plan.Install: {hook}, plan.Upgrade: {hook, object}} {
		upgrade, err := argo().Upgrade(job(), State{tracked: side.Side{Objects: live}}, side.Loaded{Sync: &side.Sync{}})
		require.NoError(t, err)
		old, _, err := upgrade.Old()
		require.NoError(t, err)
		assert.Equal(t, operation, upgrade.Operation.Name)
		assert.Equal(t, live[1:], old.Objects)
	}
}
