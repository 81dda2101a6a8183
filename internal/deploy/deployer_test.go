package deploy_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	byhelm "github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\n"

func web() merge.Release { return merge.Release{Namespace: "shop", Name: "web"} }

func job() deploy.Job {
	env := side.Env{Namespace: "shop", Secrets: &secrets.Set{}}
	return deploy.Job{Release: web(), Helm: helm.BuiltIn(4), Flags: deploy.Flags{Install: true, Checks: deploy.Checks{DryRun: deploy.DryRunNone}}, Env: env}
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

func recorded() deploy.State {
	revision := &helm.Release{Name: "web", Namespace: "shop", Status: "deployed", Manifest: configMap, Chart: plan.Chart{Name: "web", Version: "1.0.0+abc", Revision: 4}}
	revision.CRDs = func() ([]helm.File, error) { return nil, nil }
	return deploy.State{History: store.History{Last: revision, Deployed: revision, Revisions: 4}}
}

func assumed(t *testing.T, by deploy.Deployer) deploy.State {
	old, err := side.Stored(recorded().History.Last, job().Env)
	require.NoError(t, err)
	return deploy.State{Assumed: &deploy.Assumed{By: by, Release: web(), Side: old}}
}

func argo() argocd.Application { return argocd.Application{} }

func TestWhatTemplatesSee(t *testing.T) {
	renamed := flux.HelmRelease{}
	renamed.Live = &flux.Previous{Release: merge.Release{Namespace: "shop", Name: "earlier"}}
	for name, c := range map[string]struct {
		by          deploy.Deployer
		from        deploy.State
		chart, seen string
		operation   plan.Operation
	}{
		"a first install":                    {byhelm.CommandLine{}, deploy.State{}, "web", "revision 1 of 1.0.0", plan.Install},
		"an upgrade":                         {byhelm.CommandLine{}, recorded(), "web", "revision 5 of 1.0.0", plan.Upgrade},
		"an upgrade to another chart":        {byhelm.CommandLine{}, recorded(), "other", "revision 5 of 1.0.0", plan.Upgrade},
		"new since the base":                 {byhelm.CommandLine{}, deploy.State{Assumed: &deploy.Assumed{}}, "web", "revision 1 of 1.0.0", plan.Install},
		"the base is one revision":           {byhelm.CommandLine{}, assumed(t, byhelm.CommandLine{}), "web", "revision 2 of 1.0.0", plan.Upgrade},
		"Flux upgrades":                      {flux.HelmRelease{}, recorded(), "web", "revision 5 of 1.0.0", plan.Upgrade},
		"Flux's mark on the version is kept": {flux.HelmRelease{FollowsRevision: true}, recorded(), "web", "revision 5 of 1.0.0+abc", plan.Upgrade},
		"Flux installs another chart anew":   {flux.HelmRelease{}, recorded(), "other", "revision 1 of 1.0.0", plan.Upgrade},
		"and a release of another name":      {renamed, recorded(), "web", "revision 1 of 1.0.0", plan.Upgrade},
		"and one whose records move": {
			flux.HelmRelease{StorageNamespace: "flux"}, assumed(t, flux.HelmRelease{}), "web", "revision 1 of 1.0.0", plan.Upgrade,
		},
	} {
		t.Run(name, func(t *testing.T) {
			upgrade, err := c.by.Upgrade(job(), c.from, chart(t, c.chart))
			require.NoError(t, err)
			assert.Equal(t, c.operation, upgrade.Procedure.Outline().Name)
			old, _, err := upgrade.Old()
			require.NoError(t, err)
			assert.Equal(t, c.operation == plan.Upgrade, len(old.Objects) == 1)
			rendered, err := upgrade.New.Side(t.Context())
			require.NoError(t, err)
			assert.Contains(t, rendered.Objects[0].Text, "'"+c.seen+"'")
		})
	}
}

func TestARemovalStartsFromWhatIsDeployed(t *testing.T) {
	tracked := deploy.State{Tracked: assumed(t, nil).Assumed.Side}
	for name, c := range map[string]struct {
		by   deploy.Deployer
		from deploy.State
	}{"Helm": {byhelm.CommandLine{}, recorded()}, "Flux": {flux.HelmRelease{}, recorded()}, "Argo CD": {argo(), tracked}} {
		for objects, from := range []deploy.State{{}, c.from} {
			procedure, old, err := c.by.Remove(job(), from)
			require.NoError(t, err, name)
			assert.Equal(t, plan.Uninstall, procedure.Outline().Name, name)
			assert.Len(t, old.Objects, objects, name)
		}
		_, old, err := c.by.Remove(job(), assumed(t, c.by))
		require.NoError(t, err, name)
		assert.Len(t, old.Objects, 1, name)
	}
}

func TestASyncWithOnlyHooksLeftIsAnInstall(t *testing.T) {
	head := func(name string, annotations map[string]any) *manifest.Object {
		return (&manifest.Object{Name: name}).With(map[string]any{"metadata": map[string]any{"annotations": annotations}}, "")
	}
	object, hook := head("web", nil), head("migrate", map[string]any{argocd.HookAnnotation: "PreSync"})
	for operation, live := range map[plan.Operation][]*manifest.Object{plan.Install: {hook}, plan.Upgrade: {hook, object}} {
		upgrade, err := argo().Upgrade(job(), deploy.State{Tracked: side.Side{Objects: live}}, side.Loaded{Sync: &side.Sync{}})
		require.NoError(t, err)
		assert.Equal(t, operation, upgrade.Procedure.Outline().Name)
	}
}
