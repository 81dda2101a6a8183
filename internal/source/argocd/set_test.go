package argocd

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

func set(name, settings string) files {
	secret := func(name, labels string) string {
		return "---\napiVersion: v1\nkind: Secret\nmetadata: {name: " + name + ", labels: {" + secretTypeLabel + ": cluster, " + labels + "}}\n" +
			"stringData: {name: " + name + ", server: 'https://" + name + ".example.com'}\n"
	}
	return files{
		"apps/set.yaml": declare("ApplicationSet", "set", "spec: {"+settings+", template: {metadata: {name: '"+name+"'}, "+
			"spec: {destination: {name: in-cluster, namespace: web}, source: {repoURL: '"+fleet+"', path: teams/a}}}}"),
		"apps/clusters.yaml":  secret("east", "tier: prod") + secret("west", "tier: test"),
		"teams/a/config.yaml": "size: {cpus: 2}", "teams/B_2/deep/config.yaml": "[{size: {cpus: 4}}, {size: {cpus: 8}}]", "teams/.hidden/x": "", "teams/c/x": "",
	}
}

func TestGenerators(t *testing.T) {
	const git, goTemplate = "git: {repoURL: '" + fleet + "', ", "goTemplate: true, "
	for _, c := range []struct{ name, settings, want string }{
		{"{{ a }}-{{values.b}}-{{none}}", "generators: [{list: {elements: [{a: p, values: {b: q}}]}}]", "p-q-{{none}}"},
		{"{{.a | upper}}", goTemplate + "generators: [{list: {elements: [{a: p}], elementsYaml: '[{a: q}]'}}]", "P Q"},
		{"{{.a.b}}", goTemplate + "generators: [{list: {elements: [{a: {b: p}}, {a: {b: q}}]}, selector: {matchLabels: {a.b: q}}}]", "q"},
		{"{{a}}", "generators: [{list: {elements: [{a: p}], template: {metadata: {name: 'own-{{a}}'}, spec: {source: {path: ''}}}}}]", "own-p"},
		{"{{path[0]}}-{{path.basenameNormalized}}", "generators: [{" + git + "directories: [{path: teams/c, exclude: true}, {path: 'teams/*'}]}}]", "teams-a teams-b-2"},
		{"{{path.basename}}-{{size.cpus}}", "generators: [{" + git + "files: [{path: 'teams/*/config.yaml'}]}}]", "a-2 deep-4 deep-8"},
		{"{{.values.v}}", goTemplate + "generators: [{" + git + "pathParamPrefix: t, files: [{path: teams/a/config.yaml}], values: {v: '{{.t.path.filename}}'}}}]", "config.yaml"},
		{"{{path.basename}}", "generators: [{" + git + "files: [{path: ':(glob)teams/*/config.yaml'}]}}]", "a"},
		{"{{.a}}", goTemplate + "generators: [{list: {elements: [{}]}}]", "{{.a}}"},
		{"{{name}}", "generators: [{clusters: {}}]", "east in-cluster west"},
		{"{{.metadata.labels.tier}}", goTemplate + "generators: [{clusters: {selector: {matchExpressions: [{key: tier, operator: NotIn, values: [test]}]}}}]", "prod"},
		{"n{{len .clusters}}", goTemplate + "generators: [{clusters: {flatList: true}}]", "n3"},
		{"{{.values.a}}-{{.values.b}}", goTemplate + "generators: [{matrix: {generators: [{list: {elements: [{tier: prod}, {tier: test}]}}, " +
			"{clusters: {selector: {matchLabels: {tier: '{{.tier}}'}}, values: {a: '{{.tier}}', b: '{{.name}}'}}}]}}]", "prod-east test-west"},
		{"{{.a}}{{.b}}", goTemplate + "generators: [{matrix: {generators: [{list: {elements: [{a: first}]}}, {list: {elements: [{a: second, b: 2}]}}]}}]", "first2"},
		{"{{name}}-{{values.size}}", "generators: [{merge: {mergeKeys: [name], generators: [{clusters: {values: {size: s}}}, " +
			"{list: {elements: [{name: east, values.size: l}, {name: none}]}}]}}]", "east-l in-cluster-s west-s"},
		{`{{slugify 12 "Feat/a_really+long"}}-{{slugify 9 false "feat/areally"}}`, goTemplate + "generators: [{list: {elements: [{a: b}]}}]", "feat-a-feat-area"},
	} {
		all := set(c.name, c.settings).read(t)
		assert.Equal(t, c.want, strings.Join(all.names(), " "), c.settings)
		for _, entry := range all {
			assert.Equal(t, "Application", entry.Object.Kind, entry.Unrenderable)
		}
	}
}

func TestASetThatCannotBeExpandedIsNamed(t *testing.T) {
	const one = "goTemplate: true, generators: [{list: {elements: [{a: b}]}}]"
	for _, c := range []struct{ name, settings, want string }{
		{"a", "generators: [{scmProvider: {}}]", "scmProvider generator needs a service"},
		{`{{env "HOME"}}`, one, `"env" not defined`},
		{`{{expandenv "$HOME"}}`, one, `"expandenv" not defined`},
		{`{{getHostByName "localhost"}}`, one, `"getHostByName" not defined`},
		{`{{until 9000000000}}`, one, "past the limit"},
		{`{{.b}}`, one + ", goTemplateOptions: [missingkey=error]", `no entry for key "b"`},
		{"{{a}}-{{a", "generators: [{list: {elements: [{a: b}]}}]", "does not close"},
		{"a", "generators: [{clusters: {selector: {matchExpressions: [{key: tier, operator: in, values: [prod]}]}}}]", "is no operator"},
		{"a", "generators: [{clusters: {}, selector: {matchExpressions: [{key: name, operator: In}]}}]", "needs values"},
		{"a", "generators: [{matrix: {generators: [{clusters: {}, list: {}}, {list: {}}]}}]", "both clusters and list"},
		{"a", "generators: [{git: {repoURL: '" + fleet + "', files: [{path: ':!teams'}]}}]", "is not followed"},
		{"a", "generators: [{list: {elements: [{a: 1}]}}]", "a of a list's element is no text"},
		{"a", "generators: [{matrix: {generators: [{list: {elements: [{a: p}]}}, {list: {elements: [{a: q}]}}]}}]", "give a different values"},
		{"a", "generators: [{merge: {mergeKeys: [b], generators: [{clusters: {}}, {clusters: {}}]}}]", "twice"},
	} {
		assert.ErrorContains(t, set(c.name, c.settings).read(t)["set"].Unrenderable, c.want)
	}
	unknown := set("a", "generators: [{clusters: {selector: {matchLabels: {tier: prod}}}}]").with(files{"apps/clusters.yaml": ""})
	assert.ErrorContains(t, unknown.read(t)["set"].Unrenderable, "needs the Secrets of the clusters")
}

func TestGeneratorsThatMultiplyAreRefused(t *testing.T) {
	list := "{list: {elements: [" + strings.Repeat("{a: b},", 100) + "]}}"
	matrix := "{matrix: {generators: [" + list + ", " + list + "]}}"
	for _, generator := range []string{matrix, "{matrix: {generators: [" + matrix + ", " + matrix + "]}}"} {
		assert.ErrorIs(t, set("a", "generators: ["+generator+"]").refusal(t), errTooMany)
	}
}

func TestWhatLeavesASetIsDeleted(t *testing.T) {
	for settings, cascades := range map[string]bool{
		"syncPolicy: {}": true, "syncPolicy: {preserveResourcesOnDeletion: true}": false,
	} {
		assert.Equal(t, cascades, set("a", settings+", generators: [{list: {elements: [{a: b}]}}]").read(t)["a"].Application.Cascades(), settings)
	}
}

func TestTemplatePatch(t *testing.T) {
	all := set("{{.name}}", `goTemplate: true, generators: [{list: {elements: [{name: a, moved: true}, {name: b}]}}], `+
		`templatePatch: "{{if .moved}}spec: {destination: {namespace: moved}}{{end}}"`).read(t)
	assert.Equal(t, []string{"moved", "web"}, []string{all["a"].Namespace, all["b"].Namespace})
}

func TestTemplatePatchIsAStrategicMerge(t *testing.T) {
	patched := func(patch string) entries {
		const own = "{spec: {source: {helm: {releaseName: own, valuesObject: {image: {tag: a}, size: 1}}}}}"
		return set("a", "generators: [{list: {elements: [{a: b}], template: "+own+"}}], templatePatch: 'spec: {source: {helm: "+patch+"}}'").
			with(files{"teams/a/Chart.yaml": chartYAML("a", "1.0.0")}).read(t)
	}
	assert.Equal(t, "a", patched("{$patch: replace, skipCrds: true}").part(t, "a").Chart.Release)
	assert.JSONEq(t, `{"image": {"tag": "a"}, "size": 2}`, string(encoded(patched("{valuesObject: {size: 2}}").part(t, "a").Chart.Inline)))
	assert.ErrorContains(t, patched("{valuesObject: {image: {tag: b}}}")["set"].Unrenderable, "cannot merge")
}

// liveCluster has one Secret of a cluster, and Argo CD's settings.
type liveCluster struct{ settings map[string]any }

func (l liveCluster) Get(context.Context, string, string, string, string) (map[string]any, error) {
	return map[string]any{"data": l.settings}, nil
}

func (liveCluster) List(context.Context, string, string, string, string) ([]map[string]any, error) {
	return []map[string]any{{"data": map[string]any{"name": "bGl2ZQ==", "server": "aHR0cHM6Ly9saXZl"}}}, nil
}

func TestTheClusterTellsItsClustersAndItsTracking(t *testing.T) {
	set("{{name}}", "generators: [{clusters: {}}]").with(files{"apps/clusters.yaml": ""}).write(t)
	all, err := readHere(t, gitops.Reader{Live: liveCluster{map[string]any{"application.resourceTrackingMethod": "label"}}})
	require.NoError(t, err)
	require.Len(t, all, 2)
	assert.Empty(t, all[0].Unchecked)
	assert.Equal(t, []string{"label", "live"}, []string{all[0].Application.Tracking.Method, all[0].Application.Tracking.Instance})
}
