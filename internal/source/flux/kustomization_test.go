package flux

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

func names[Value any](byName map[string]Value) []string { return slices.Sorted(maps.Keys(byName)) }

func configMap(name, data string) string { return declare(kindConfigMap, name, "data: "+data) }

func TestAFolderWithoutAKustomizationIsScanned(t *testing.T) {
	repository := files{
		"cluster/apps.yaml": applying("apps", ""),
		"apps/a.yaml":       configMap("a", "{}"), "apps/deep/er/b.yml": configMap("b", "{}"), "apps/c.json": configMap("c", "{}"),
		"apps/built/kustomization.yaml": "resources: [d.yaml]", "apps/built/d.yaml": configMap("d", "{}"), "apps/built/e.yaml": configMap("e", "{}"),
		"apps/.sops.yaml": "creation_rules: []", "apps/empty.yaml": "# nothing\n---\n",
	}
	assert.Equal(t, []string{"ConfigMap a", "ConfigMap b", "ConfigMap d"}, names(repository.read(t, nil).objects(t, "apps")))

	ignoring := repository.with(files{"apps/.sourceignore": "deep/\n.sops.yaml\n"})
	assert.Equal(t, []string{"ConfigMap a", "ConfigMap d"}, names(ignoring.read(t, nil).objects(t, "apps")))
}

func TestTheTopIncludesItself(t *testing.T) {
	all := files{
		"cluster/sync.yaml": declare(kindGitRepository, "flux-system", "spec: {url: 'ssh://git@git.example.com/fleet', ref: {branch: main}}") +
			declare(kindKustomization, "top", "spec: {path: ./cluster/, sourceRef: {kind: GitRepository, name: flux-system}, postBuild: {substituteFrom: [{kind: ConfigMap, name: own}]}}"),
		"cluster/own.yaml":  configMap("own", "{folder: apps}"),
		"cluster/apps.yaml": declare(kindKustomization, "apps", "spec: {path: './${folder}', sourceRef: {kind: GitRepository, name: flux-system}}"),
		"apps/a.yaml":       configMap("a", "{}"),
	}.read(t, nil)
	assert.Equal(t, []string{"Kustomization apps", "Kustomization top"}, names(all))
	assert.Contains(t, all.objects(t, "apps"), "ConfigMap a")
	assert.Nil(t, all["Kustomization top"].Parent)
	assert.Equal(t, "top", all["Kustomization apps"].Parent.Name)
	assert.Empty(t, unchecked(all["Kustomization top"])+unchecked(all["Kustomization apps"]))
}

func TestTheClusterTellsTheTop(t *testing.T) {
	live := clusterOf(t, declare(kindKustomization, "fleet", "spec: {path: cluster, sourceRef: {kind: GitRepository, name: flux-system}, namePrefix: x-}"))
	assert.Contains(t, files{"cluster/a.yaml": configMap("a", "{}")}.read(t, live).objects(t, "fleet"), "ConfigMap x-a")

	// What the cluster's own top has applied must not look as if it left.
	live = clusterOf(t, applying("flux-system", ""))
	assert.Equal(t, []string{"Kustomization folder-cluster"}, names(files{"cluster/a.yaml": configMap("a", "{}")}.read(t, live)))
}

func TestSubstitution(t *testing.T) {
	const from = "substituteFrom: [{kind: ConfigMap, name: first}, {kind: Secret, name: second}]"
	for name, c := range map[string]struct{ postBuild, value, want, failure, unchecked string }{
		"order":            {postBuild: from + ", substitute: {c: inline}", value: "${a} ${b} ${c}", want: "first second-secret inline"},
		"functions":        {postBuild: from, value: "${none:=other} ${a^^} $${a} $a", want: "other FIRST ${a} $a"},
		"a word":           {postBuild: from, value: "${a}.${none:=example}.com", want: "first.example.com"},
		"no variables":     {postBuild: "", value: "${a}", want: "${a}"},
		"always":           {postBuild: "substituteStrategy: Always", value: "${a:-b}", want: "b"},
		"line ends":        {postBuild: `substitute: {a: "x\ny\n"}`, value: "${a}", want: "xy"},
		"unset":            {postBuild: from, value: "${none}", failure: "no variable is named none"},
		"bad name":         {postBuild: "substitute: {a-b: c}", value: "x", failure: `"a-b" is no name of a variable`},
		"no text":          {postBuild: "substitute: {a: 1}", value: "x", failure: "put it in quotes"},
		"breaks the YAML":  {postBuild: "substitute: {a: '*hunter2'}", value: "${a}", failure: "it is no YAML"},
		"only in cluster":  {postBuild: "substituteFrom: [{kind: Secret, name: far}]", value: "${MY_HOST} ${b:=c}", want: "unknown-my-host c", unchecked: "Secret flux-system/far is not in the repository"},
		"unknown not used": {postBuild: "substituteFrom: [{kind: Secret, name: far}], substitute: {a: b}", value: "${a}", want: "b"},
	} {
		t.Run(name, func(t *testing.T) {
			// The variables come from a Kustomization that is found later.
			all := files{
				"cluster/all.yaml": applying("apps", "postBuild: {"+c.postBuild+"}") + applying("one", ""),
				"one/two.yaml":     applying("two", ""),
				"two/vars.yaml":    configMap("first", "{a: first, b: first, c: first}") + declare(kindSecret, "second", "stringData: {b: second-secret, c: second}"),
				"apps/a.yaml":      configMap("a", fmt.Sprintf("{value: %q}", c.value)),
			}.read(t, nil)
			entry := all["Kustomization apps"]
			if c.failure != "" {
				require.ErrorContains(t, entry.Unrenderable, c.failure)
				assert.NotContains(t, entry.Unrenderable.Error(), "hunter2")
				return
			}
			assert.Equal(t, c.want, fieldpath.Get[string](all.objects(t, "apps")["ConfigMap a"], "data", "value"))
			assert.Contains(t, unchecked(entry), c.unchecked)
			assert.Equal(t, c.unchecked != "", len(entry.Unchecked) > 0)
			assert.Equal(t, c.unchecked != "", entry.Kustomization.HasPlaceholders)
			assert.Equal(t, name == "order", slices.Contains(entry.Secrets, "second-secret"))
		})
	}
}

func TestSubstitutionTakesQuotesOffAndCanBeDisabled(t *testing.T) {
	all := files{
		"cluster/apps.yaml": applying("apps", "postBuild: {substitute: {count: '3'}}"), "cluster/charts.yaml": chartRepository(),
		"apps/web.yaml":    releasing("web", `values: {replicas: "${count}"}`),
		"apps/script.yaml": "{apiVersion: v1, kind: ConfigMap, data: {run: '${HOME}'}, metadata: {name: script, labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}}}",
	}.read(t, nil)
	assert.Equal(t, map[string]any{"replicas": 3.0}, all.chart(t).Inline)
	assert.Equal(t, "${HOME}", fieldpath.Get[string](all.objects(t, "apps")["ConfigMap script"], "data", "run"))
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	source := func(kind string) string {
		return declare(kindKustomization, "apps", "spec: {sourceRef: {kind: "+kind+", name: far}}")
	}
	for want, repository := range map[string]files{
		"Bucket flux-system/far":                  {"cluster/apps.yaml": source(kindBucket)},
		"no Kustomization declares GitRepository": {"cluster/apps.yaml": source(kindGitRepository)},
		"declares GitRepository far/flux-system": {"cluster/apps.yaml": declare(kindGitRepository, bootstrapName, "spec: {url: 'https://example.com/a'}") +
			declare(kindKustomization, "apps", "spec: {sourceRef: {kind: GitRepository, name: flux-system, namespace: far}}")},
		"no ArtifactGenerator":                       {"cluster/apps.yaml": source(kindExternalArtifact)},
		"--source oci://registry.example.com/a=PATH": {"cluster/apps.yaml": source(kindOCIRepository) + declare(kindOCIRepository, "far", "spec: {url: 'oci://registry.example.com/a'}")},
		"has only the kind HelmRelease":              {"apps/a.yaml": strings.Replace(releasing("web", ""), "HelmRelease", "Helmrelease", 1)},
		"has no such folder":                         {},
		"'./deep/a.yaml': MalformedYAMLError":        {"apps/deep/a.yaml": "a: ["},
		"in apps/deep: ":                             {"apps/deep/a.yaml": "a: [", "apps/deep/kustomization.yaml": "resources: [a.yaml]"},
		"apps/gone.yaml":                             {"apps/kustomization.yaml": "resources: [gone.yaml]"},
		"apps/a.yaml is left out of the source":      {"apps/kustomization.yaml": "resources: [a.yaml]", "apps/a.yaml": "", ".sourceignore": "a.yaml"},
		"the chart web of helmCharts":                {"apps/kustomization.yaml": "helmCharts: [{name: web}]"},
		"leaves the repository":                      {"apps/kustomization.yaml": "resources: [../../x.yaml]"},
	} {
		t.Run(want, func(t *testing.T) {
			entry := files{"cluster/apps.yaml": applying("apps", "")}.with(repository).read(t, nil)["Kustomization apps"]
			assert.ErrorContains(t, entry.Unrenderable, want)
			assert.NotEmpty(t, entry.Inputs)
		})
	}
}

func TestWhatNeverEndsIsRefused(t *testing.T) {
	again := func(name string) string {
		return declare(kindKustomization, "'${next}"+name+"'", "spec: {path: apps, sourceRef: {kind: GitRepository, name: flux-system}, postBuild: {substitute: {next: '${next}"+name+"'}}}")
	}
	start := applying("apps", "postBuild: {substitute: {next: x}}")
	for want, repository := range map[string]files{
		"Kustomization flux-system/b → Kustomization flux-system/a → Kustomization flux-system/b": {"cluster/a.yaml": applying("a", "dependsOn: [{name: b}]") + applying("b", "dependsOn: [{name: a}]")},
		"HelmRelease flux-system/a → HelmRelease flux-system/a":                                   {"cluster/a.yaml": releasing("a", "dependsOn: [{name: a}]")},
		"Kustomizations deep": {"cluster/a.yaml": start, "apps/a.yaml": again("a")},
		"limit of 2000":       {"cluster/a.yaml": start, "apps/a.yaml": again("a") + again("b")},
		"keep changing":       {"cluster/a.yaml": applying("apps", "postBuild: {substituteFrom: [{kind: ConfigMap, name: a}]}"), "apps/a.yaml": configMap("a", "{a: 'x${a:=x}'}")},
		"holds no manifests":  {"cluster/README.md": ""},
	} {
		t.Run(want, func(t *testing.T) {
			t.Chdir(repository.write(t))
			_, err := readIn(t, nil)
			assert.ErrorContains(t, err, want)
		})
	}
}

func TestNeeds(t *testing.T) {
	t.Chdir(files{
		"cluster/all.yaml": applying("apps", "dependsOn: [{name: base}]") + applying("base", "") + chartRepository(),
		"apps/all.yaml":    releasing("web", "dependsOn: [{name: db}, {name: elsewhere}]") + releasing("db", ""),
		// One that needs its own parent must not come to need itself.
		"base/all.yaml":  applying("inner", "dependsOn: [{name: base}]"),
		"inner/all.yaml": releasing("operator", ""),
	}.write(t))
	all, err := readIn(t, nil)
	require.NoError(t, err)
	needs := map[string][]string{}
	for _, entry := range all {
		for _, need := range entry.Needs {
			needs[entry.Name] = append(needs[entry.Name], all[need].Name)
		}
		assert.Equal(t, entry.Name == "web", len(entry.Unchecked) > 0, entry.Name)
	}
	assert.Equal(t, map[string][]string{
		"base": {"flux-system"}, "inner": {"base"}, "operator": {"inner"},
		"apps": {"base", "flux-system", "inner", "operator"}, "db": {"apps"}, "web": {"db", "apps"},
	}, needs)
}

func TestSyncRules(t *testing.T) {
	for spec, want := range map[string]byflux.Kustomization{
		"prune: true":                         {Prune: true},
		"deletionPolicy: Delete, force: true": {DeletionPolicy: "Delete", Force: true},
		"prune: true, suspend: true":          {Prune: true, Suspended: true},
	} {
		entry := files{"cluster/apps.yaml": applying("apps", spec), "apps/a.yaml": ""}.read(t, nil)["Kustomization apps"]
		want.Namespace, want.Name = "flux-system", "apps"
		entry.Kustomization.TakerOf, entry.Kustomization.Refuses = nil, nil
		assert.Equal(t, want, *entry.Kustomization, spec)
	}
}

func TestInputsChangeOnlyWhereAFileBears(t *testing.T) {
	before := files{
		"cluster/all.yaml": applying("apps", "postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}") + applying("other", "") + chartRepository(),
		"other/vars.yaml":  configMap("vars", "{host: a, unused: a}"), "other/values.yaml": configMap("values", "{values.yaml: 'a: 1'}"),
		"apps/web.yaml": releasing("web", "values: {host: '${host}'}"), "apps/db.yaml": releasing("db", "valuesFrom: [{kind: ConfigMap, name: values}]"),
		"apps/own.yaml":    declare(kindHelmRelease, "own", "spec: {chart: {spec: {chart: chart, valuesFiles: [prod.yaml], sourceRef: {kind: GitRepository, name: flux-system}}}}"),
		"chart/Chart.yaml": "{apiVersion: v2, name: own, version: 1.0.0}", "prod.yaml": "a: 1",
	}
	for _, c := range []struct {
		change files
		want   []string
	}{
		{files{"apps/web.yaml": "# a comment\r\n" + before["apps/web.yaml"], "README.md": "new"}, nil},
		{files{"other/vars.yaml": configMap("vars", "{host: a, unused: b}")}, []string{"Kustomization other"}},
		{files{"other/vars.yaml": configMap("vars", "{host: b, unused: a}")}, []string{"HelmRelease web", "Kustomization apps", "Kustomization other"}},
		{files{"other/values.yaml": configMap("values", "{values.yaml: 'a: 2'}")}, []string{"HelmRelease db", "Kustomization other"}},
		{files{"apps/web.yaml": releasing("web", "values: {host: '${host}'}, timeout: 1m")}, []string{"Kustomization apps"}},
		{files{"cluster/all.yaml": strings.Replace(before["cluster/all.yaml"], "charts.example", "mirror.example", 1)}, []string{"HelmRelease db", "HelmRelease web", "Kustomization flux-system"}},
		{files{"chart/templates/a.yaml": ""}, []string{"HelmRelease own"}},
		{files{"prod.yaml": "a: 2"}, []string{"HelmRelease own"}},
	} {
		var changed []string
		old, now := before.read(t, nil), before.with(c.change).read(t, nil)
		for _, name := range names(now) {
			if now[name].Inputs != old[name].Inputs {
				changed = append(changed, name)
			}
		}
		assert.Equal(t, c.want, changed, names(c.change))
	}
}
