package flux

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

// after reads the repository with the edits, as the head of a pull request.
func (f files) after(t *testing.T, edits files) entries {
	t.Chdir(f.write(t))
	base, err := readIn(t, nil)
	require.NoError(t, err)
	t.Chdir(f.with(edits).write(t))
	remotes, err := gitops.NewRemotes(nil, func() (string, error) { return t.TempDir(), nil })
	require.NoError(t, err)
	repositories, err := remotes.Side(t.Context(), source.Checkout{}, "cluster")
	require.NoError(t, err)
	head, err := Read(t.Context(), gitops.Reader{Repositories: repositories, Base: func() []gitops.Entry { return base }}, repositories.Start)
	require.NoError(t, err)
	byName := entries{}
	for _, entry := range head {
		byName[entry.Object.Kind+" "+entry.Object.Name] = entry
	}
	return byName
}

func TestWhatBecomesOfARelease(t *testing.T) {
	const prunes, web = "prune: true", "interval: 1m"
	top := func(apps, other string) string {
		return chartRepository() + applying("apps", apps) + applying("other", other)
	}
	const afterTop, afterOther = ", dependsOn: [{name: flux-system}]", ", dependsOn: [{name: other}]"
	gone, moved := files{"apps/web.yaml": ""}, files{"apps/web.yaml": "", "other/web.yaml": releasing("web", web)}
	respecified := func(edits files, apps string) files { return edits.with(files{"cluster/all.yaml": top(apps, prunes)}) }
	for name, c := range map[string]struct {
		apps  string
		edits files
		want  string
	}{
		"it is pruned":                 {prunes, gone, "deleted"},
		"or is not":                    {"prune: false", gone, "orphaned"},
		"prune goes off too late":      {prunes, respecified(gone, "prune: false"), "deleted by the old spec"},
		"in time, after its parent":    {prunes + afterTop, respecified(gone, "prune: false"+afterTop), "orphaned"},
		"prune comes on too late":      {"prune: false", respecified(gone, prunes), "deleted unless the old spec keeps it"},
		"only the spec changes":        {prunes, respecified(nil, "prune: false"), "stays"},
		"suspended too late":           {prunes, respecified(gone, prunes+", suspend: true"), "deleted"},
		"suspended before":             {prunes + ", suspend: true", gone, "stays"},
		"it waits for a suspended one": {prunes + ", dependsOn: [{name: paused}]", gone, "stays"},
		"it moves":                     {prunes, moved, "stays but moves"},
		"to one that comes first":      {prunes + afterOther, moved, "stays"},
		"whose path changes too": {prunes + afterOther, files{
			"apps/web.yaml": "", "new/web.yaml": releasing("web", web), "cluster/all.yaml": strings.Replace(top(prunes+afterOther, prunes), "./other", "./new", 1),
		}, "stays but moves"},
		"its owner leaves it":    {prunes + ", deletionPolicy: Orphan", files{"cluster/all.yaml": chartRepository()}, "orphaned"},
		"after a last pruning":   {prunes + ", deletionPolicy: Orphan", gone.with(files{"cluster/all.yaml": chartRepository()}), "deleted by the old spec"},
		"from one that keeps it": {"prune: false", moved, "stays"},
		"its parent is renamed":  {prunes, files{"cluster/all.yaml": strings.Replace(top(prunes, prunes), "name: apps", "name: new", 1)}, "stays but moves"},
		"it is invalid":          {prunes, files{"apps/web.yaml": releasing("web", "interval: 1d")}, "stays"},
		"and forced":             {prunes + ", force: true", files{"apps/web.yaml": releasing("web", "interval: 1d")}, "stays but is forced out"},
		"another takes its name": {prunes, files{"apps/web.yaml": releasing("shop", "releaseName: web")}, "deleted and handed over"},
	} {
		t.Run(name, func(t *testing.T) {
			entry := files{
				"cluster/all.yaml": top(c.apps, prunes), "apps/web.yaml": releasing("web", web), "other/a.yaml": "",
				"cluster/paused.yaml": applying("paused", "suspend: true"),
				"cluster/sync.yaml":   declare(kindKustomization, bootstrapName, "spec: {path: cluster, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}"),
			}.after(t, c.edits)["HelmRelease web"]
			require.NotNil(t, entry.Release)
			got := "stays"
			if entry.Absent {
				got = map[bool]string{true: "deleted", false: "orphaned"}[entry.Release.Cascades]
			}
			if upset := entry.Release.Upset; upset != nil {
				got += map[byflux.UpsetReason]string{
					byflux.OldSpecDeletes: " by the old spec", byflux.OldSpecKeeps: " unless the old spec keeps it", byflux.Moves: " but moves",
					byflux.ForcedOut: " but is forced out", byflux.HandsOver: " and handed over",
				}[upset.Why]
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestAKeptKustomizationGoesOn(t *testing.T) {
	before := files{"cluster/all.yaml": applying("apps", ""), "apps/inner.yaml": applying("inner", "prune: true"), "inner/a.yaml": configMap("a", "{}")}
	all := before.after(t, files{"apps/inner.yaml": "", "inner/a.yaml": configMap("b", "{}")})
	assert.Equal(t, []string{"ConfigMap b"}, names(all.objects(t, "inner")))
	assert.False(t, all["Kustomization inner"].Absent)
	assert.True(t, before.after(t, files{"apps/inner.yaml": "", "inner/a.yaml": "["})["Kustomization inner"].Kustomization.Orphaned)
}

func TestWhatAReleaseWillLack(t *testing.T) {
	const takes, waits = "valuesFrom: [{kind: Secret, name: keys}]", "dependsOn: [{name: db}]"
	keys, maker := declare(kindSecret, "keys", "stringData: {values.yaml: ''}"), "---\n{apiVersion: example.com/v1, kind: Maker, metadata: {name: keys}}\n"
	stops := func(all entries) string { return fmt.Sprint(all["HelmRelease web"].Release.Stops) }
	const none, lacksKeys, lacksDB = "[]", "[{0 Secret flux-system/keys true}]", "[{1 HelmRelease flux-system/db true}]"

	assert.Equal(t, lacksKeys, stops(withRelease(takes).read(t, cluster{})))
	assert.Equal(t, none, stops(withRelease(takes).read(t, clusterOf(t, keys))))
	assert.Equal(t, none, stops(withRelease(takes, maker).read(t, cluster{})))
	assert.Equal(t, none, stops(withRelease(takes).read(t, nil)))
	assert.Equal(t, none, stops(withRelease("").after(t, withRelease(takes))))
	assert.Equal(t, lacksKeys, stops(withRelease(takes, keys).after(t, withRelease(takes))))

	assert.Equal(t, lacksDB, stops(withRelease(waits).read(t, cluster{})))
	assert.Equal(t, none, stops(withRelease(waits).read(t, clusterOf(t, releasing("db", "")))))
	assert.Equal(t, lacksDB, stops(withRelease(waits, releasing("db", "")).after(t, withRelease(waits))))
	assert.Equal(t, strings.Replace(lacksDB, "true", "false", 1), stops(withRelease("").after(t, withRelease(waits))))
	assert.Equal(t, none, stops(withRelease(waits).after(t, nil)))
}

func TestSuspendedByHand(t *testing.T) {
	for _, c := range []struct {
		manager, declared string
		want              bool
	}{{"flux", "", true}, {"flux", "suspend: false", false}, {"kubectl-patch", "", false}, {"kustomize-controller", "", false}} {
		owned := "metadata: {managedFields: [{manager: " + c.manager + ", fieldsV1: {'f:spec': {'f:suspend': {}}}}], "
		live := clusterOf(t, strings.Replace(releasing("web", "suspend: true"), "metadata: {", owned, 1))
		assert.Equal(t, c.want, withRelease(c.declared).read(t, live)["HelmRelease web"].Release.Suspended, c)
	}
}

func TestWhichReleasesAKustomizationHoldsUp(t *testing.T) {
	before := files{
		"cluster/all.yaml": chartRepository() + applying("apps", "") + applying("later", "dependsOn: [{name: apps}]"),
		"apps/old.yaml":    releasing("old", ""), "later/a.yaml": "",
	}
	all := before.after(t, files{"apps/new.yaml": releasing("new", ""), "later/a.yaml": releasing("last", "")})
	assert.Equal(t, []string{"flux-system/new", "flux-system/last"}, all["Kustomization apps"].Kustomization.HoldsUp)
	assert.Equal(t, []string{"flux-system/last"}, all["Kustomization later"].Kustomization.HoldsUp)
	assert.Empty(t, all["Kustomization flux-system"].Kustomization.HoldsUp)
}

func TestWhatOnlyTheClusterKnowsOfAnEdit(t *testing.T) {
	const account = "serviceAccountName: tenant"
	beta := func(text string) string {
		return strings.Replace(text, "helm.toolkit.fluxcd.io/v2", "helm.toolkit.fluxcd.io/v2beta2", 1)
	}
	for name, c := range map[string]struct{ before, after, want string }{
		"a new account": {releasing("web", ""), releasing("web", account), "service account tenant"},
		"the same one":  {releasing("web", account), releasing("web", account+", values: {a: b}"), ""},
		"an old API":    {"", beta(releasing("web", "")), "no longer serves"},
		"as before":     {beta(releasing("web", "")), beta(releasing("web", "values: {a: b}")), ""},
	} {
		t.Run(name, func(t *testing.T) {
			notes := files{"cluster/all.yaml": chartRepository(), "cluster/web.yaml": c.before}.after(t, files{"cluster/web.yaml": c.after})["HelmRelease web"].Unchecked
			if c.want == "" {
				assert.Empty(t, notes)
			} else if assert.Len(t, notes, 1) {
				assert.Contains(t, notes[0].Message, c.want)
			}
		})
	}
}
