package terraform

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/run"
)

func TestWhatEachActionComesTo(t *testing.T) {
	const address = "helm_release.web"
	old, next := web(t, ""), web(t, `"chart": "./new"`)
	one := func(actions string, before, after tree, marks string) []tree {
		return []tree{changeOf(t, address, actions, before, after, marks)}
	}
	sized := `"values": ["size: 1"]`
	for name, c := range map[string]struct {
		changes []tree
		want    []string
	}{
		"create":  {one("create", nil, next, ""), []string{"web: install changed add=settings"}},
		"update":  {one("update", old, next, ""), []string{"web: upgrade changed !data-loss remove=data"}},
		"no-op":   {one("no-op", old, old, ""), []string{"web: upgrade unchanged"}},
		"destroy": {one("delete", old, nil, ""), []string{"web: uninstall changed !data-loss remove=data remove=settings"}},
		"forget":  {one("forget", old, nil, ""), []string{"terraform: upgrade unchanged !other-resources"}},
		"replace": {one("delete create", old, old, ""), []string{"web: upgrade changed !data-loss !not-checked !renamed"}},
		"a new name": {
			one("delete create", old, web(t, `"name": "shop"`), ""),
			[]string{"web: uninstall changed !data-loss remove=data remove=settings", "shop: install changed !renamed add=data add=settings"},
		},
		"create before destroy": {one("create delete", old, old, ""), []string{"web: upgrade blocked !release-state"}},
		"create before destroy, as an upgrade": {
			one("create delete", old, web(t, `"upgrade_install": true`), ""),
			[]string{"web: upgrade changed !release-state", "web: uninstall changed !data-loss remove=data remove=settings"},
		},
		"a new address without a moved block": {
			[]tree{changeOf(t, "helm_release.new", "create", nil, old, ""), changeOf(t, address, "delete", old, nil, "")},
			[]string{"web: upgrade changed !data-loss !not-checked !release-state"},
		},
		"one folder is both sides": {one("update", old, web(t, `"timeout": 1`), ""), []string{"web: upgrade changed !not-checked"}},
		"a value that is taken out is meant to go": {
			one("update", web(t, `"values": ["{size: 1, mode: a}"]`), web(t, sized), ""), []string{"web: upgrade changed !not-checked change=settings"},
		},
		"the last value is taken out": {one("update", web(t, sized), old, ""), []string{"web: upgrade changed !not-applied !not-checked"}},
		"a value that was set by hand": {
			one("update", web(t, `"metadata": {"values": "{\"mode\":\"a\"}"}`), web(t, sized), ""), []string{"web: upgrade changed !not-checked !values-dropped change=settings"},
		},
		"an upgrade by hand that Terraform does not see": {
			one("no-op", web(t, sized+`, "metadata": {"values": "{\"size\":2}"}`), web(t, sized+`, "metadata": {"values": "{\"size\":2}"}`), ""),
			[]string{"web: upgrade unchanged !not-applied"},
		},
		"an import has the chart of the configuration": {
			one("update", web(t, `"chart": "app", "metadata": {"values": "{\"size\":1}"}`), web(t, sized), `"importing": {}`), []string{"web: upgrade changed !not-checked"},
		},
		"an unknown document is taken to stay": {
			one("update", web(t, `"chart": "./new", "values": ["size: 1", "mode: a"]`), web(t, `"values": ["size: 1", null]`), `"after_unknown": {"values": [false, true]}`),
			[]string{"web: upgrade changed !not-checked add=data"},
		},
		"a placeholder that the chart refuses": {
			one("create", nil, web(t, `"set": [{"name": "mode"}]`), `"after_unknown": {"set": [{"value": true}]}`), []string{"web: install changed !not-checked"},
		},
		"a replacement loses its data even so": {
			one("delete create", old, web(t, `"set": [{"name": "mode"}]`), `"after_unknown": {"set": [{"value": true}]}`),
			[]string{"web: upgrade changed !data-loss !not-checked !renamed remove=data remove=settings"},
		},
		"a known value that the chart refuses": {
			one("create", nil, web(t, `"set": [{"name": "mode", "value": "known-after-apply"}]`), ""), []string{"web: upgrade error"},
		},
		"an unknown chart": {one("update", old, web(t, `"chart": null`), `"after_unknown": {"chart": true}`), []string{"web: upgrade changed !not-checked"}},
		"write-only":       {one("create", nil, web(t, `"chart": "./new", "set_wo_revision": 1`), ""), []string{"web: install changed !not-checked add=settings"}},
		"other resources": {
			append(one("no-op", old, old, ""), changeOf(t, "aws_iam_role.a", "delete create", nil, nil, "")), []string{"web: upgrade unchanged !other-resources"},
		},
		"other resources that stay": {append(one("no-op", old, old, ""), changeOf(t, "aws_iam_role.a", "no-op", nil, nil, "")), []string{"web: upgrade unchanged"}},
	} {
		t.Run(name, func(t *testing.T) {
			releases := planned(t, planOf(t, "", c.changes...))
			assert.Equal(t, c.want, summaries(releases), "%s %v", releases[0].Error, releases[0].Findings)
		})
	}
}

// scripts/test-terraform holds these rules against both providers.
func TestOrderAndTypesOfValues(t *testing.T) {
	version2 := func(more string) tree { return parsed(t, `{"name": "web", "postrender": [], `+more+"}") }
	const overlapping = `"set": [{"name": "a", "value": "1", "type": ""}, {"name": "a", "value": "2", "type": ""}, {"name": "a", "value": "3", "type": ""}]`
	for name, c := range map[string]struct{ attributes, want tree }{
		"each argument beats the one before": {
			web(t, `"values": ["{a: 1, b: 1, c: 1, d: {e: 1}}", "", null, "d: {f: 2}"], "set": [{"name": "a", "value": "2"}, {"name": "b", "value": "2"}, {"name": "c", "value": "2"}],
				"set_list": [{"name": "b", "value": ["3", ""]}, {"name": "c", "value": ["3"]}], "set_sensitive": [{"name": "c", "value": "4"}]`),
			tree{"a": int64(2), "b": []any{int64(3), ""}, "c": int64(4), "d": tree{"e": 1.0, "f": 2.0}},
		},
		"types": {
			web(t, `"set": [{"name": "a", "value": "true", "type": "string"}, {"name": "b.c", "value": "[1]", "type": "literal"}, {"name": "d", "value": "null"}, {"name": "e"}]`),
			tree{"a": "true", "b.c": []any{1.0}, "d": nil, "e": ""},
		},
		"3.x keeps the order of set": {web(t, overlapping), tree{"a": int64(3)}},
		"2.x has its own":            {version2(overlapping), tree{"a": int64(1)}},
		"2.x drops empty items":      {version2(`"set_list": [{"name": "a", "value": ["x", ""]}]`), tree{"a": []any{"x"}}},
	} {
		args, err := decodeArguments(c.attributes)
		require.NoError(t, err, name)
		values, err := args.values()
		require.NoError(t, err, name)
		assert.Equal(t, c.want, values, name)
	}
}

func TestWhereAChartIs(t *testing.T) {
	root := t.TempDir()
	for _, c := range [][5]string{
		// The repository and the chart, and then the chart, the repository and the version to ask for.
		{"https://charts.example.com", "app", "app", "https://charts.example.com", "1.0.0"},
		{"oci://registry.example.com/charts/", "app", "oci://registry.example.com/charts/app", "", "1.0.0"},
		{"", "oci://registry.example.com/app", "oci://registry.example.com/app", "", "1.0.0"},
		{"ours", "app", "ours/app", "", "1.0.0"},
		{"", "https://example.com/app.tgz", "https://example.com/app.tgz", "", ""},
		{"./charts", "app", filepath.Join(root, "charts", "app"), "", ""},
	} {
		chart := (&arguments{Repository: c[0], Chart: c[1], Version: "1.0.0"}).chart(root)
		assert.Equal(t, c[2:], []string{chart.Chart, chart.Repo, chart.Version})
	}
}

const modules = `"configuration": {
 "provider_config": {"helm": {"name": "helm"}, "helm.edge": {"name": "helm", "alias": "edge"}},
 "root_module": {
  "resources": [
   {"address": "helm_release.a", "provider_config_key": "helm"},
   {"address": "terraform_data.between", "expressions": {"input": {"references": ["helm_release.a[0].id", "helm_release.a[0]", "helm_release.a"]}}},
   {"address": "helm_release.b", "provider_config_key": "helm.edge", "expressions": {"set": [{"value": {"references": ["terraform_data.between"]}}]}},
   {"address": "helm_release.e", "provider_config_key": "helm", "expressions": {"name": {"references": ["module.m[\"x.y\"].name", "module.m[\"x.y\"]"]}}},
   {"address": "helm_release.f", "provider_config_key": "helm", "depends_on": ["module.m"]},
   {"address": "helm_release.g", "provider_config_key": "helm", "expressions": {"name": {"references": ["local.name"]}}}],
  "module_calls": {"m": {"expressions": {"name": {"references": ["helm_release.b.name", "helm_release.b"]}}, "module": {
   "outputs": {"name": {"expression": {"references": ["helm_release.c.name"]}}, "other": {"expression": {"references": ["helm_release.d"]}}},
   "resources": [
    {"address": "helm_release.c", "provider_config_key": "helm.edge", "expressions": {"name": {"references": ["var.name"]}}},
    {"address": "helm_release.d", "provider_config_key": "helm"}]}}}}},
 "prior_state": {"values": {"root_module": {"resources": [{"address": "helm_release.g", "type": "helm_release", "depends_on": ["helm_release.f"]}]}}}`

func TestNeedsAndContexts(t *testing.T) {
	changes := []tree{changeOf(t, "terraform_data.between", "create", nil, nil, "")}
	for i, address := range []string{
		"helm_release.a[0]", "helm_release.a[1]", "helm_release.b", `module.m["x.y"].helm_release.c`, `module.m["x.y"].helm_release.d`, "helm_release.e", "helm_release.f", "helm_release.g",
	} {
		changes = append(changes, changeOf(t, address, "create", nil, web(t, fmt.Sprintf(`"name": "r%d"`, i)), ""))
	}
	describe := func(contexts ...string) (all []string) {
		batch, _, err := read(t, planOf(t, modules, changes...), contexts...)
		require.NoError(t, err)
		for _, unit := range batch.Head.Units {
			all = append(all, fmt.Sprint(unit.Cluster.Context, unit.Needs, unit.Flags.DisableValidation))
		}
		return all
	}
	assert.Equal(t, []string{"[] false", "[] false", "edge[0 1] true", "edge[2] true", "[] false", "[3] true", "[3 4] true", "[6] true"}, describe())
	assert.Equal(t, []string{"[] false", "one[] false", "far[0 1] true", "inner[2] true", "inner[] false"}, describe("edge=far", "module.m=inner", "helm_release.a[1]=one")[:5])
}

func TestTwoResourcesAreNotOneRelease(t *testing.T) {
	twice := planOf(t, "", changeOf(t, "helm_release.a", "create", nil, web(t, ""), ""), changeOf(t, "helm_release.b", "create", nil, web(t, ""), ""))
	_, _, err := read(t, twice)
	assert.ErrorContains(t, err, "helm_release.a and helm_release.b are both the release shop/web")
	_, _, err = read(t, twice, "helm_release.b=other")
	assert.NoError(t, err)
}

func TestAllThatIsMarkedIsSecret(t *testing.T) {
	release := web(t, `"values": ["a: open", "b: [in-document]"], "repository_password": "login",
		"set": [{"name": "c", "value": "open"}, {"name": "d", "value": "with\\,comma"}], "set_sensitive": [{"name": "e", "value": "always", "type": "string"}]`)
	file, err := parsePlan(planOf(t, `"variables": {"a": {"value": {"b": "variable"}}, "c": {"value": "open"}},
		"configuration": {"root_module": {"variables": {"a": {"sensitive": true}, "c": {}}}}, "output_changes": {"o": {"after": "output", "after_sensitive": true}},
		"prior_state": {"values": {"root_module": {"child_modules": [{"resources": [{"mode": "data", "values": {"a": "data", "b": "open"}, "sensitive_values": {"a": true}}]}]}}}`,
		changeOf(t, "helm_release.web", "create", nil, release, `"after_sensitive": {"values": [false, true], "repository_password": true, "set": [{}, {"value": true}], "set_sensitive": true}`),
		changeOf(t, "random_password.a", "delete", tree{"result": "other", "id": "open"}, nil, `"before_sensitive": {"result": true}`)))
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"variable", "output", "data", "b: [in-document]", "in-document", "login", `with\,comma`, "with,comma", "always", "other"}, file.sensitive())
}

func TestErrorsNameTheCauseAndQuoteNothing(t *testing.T) {
	const canary = "zqcanary"
	for text, want := range map[string]string{
		"":                               "is empty",
		"PK\x03\x04" + canary:            "Terraform's own format",
		`{"a": ` + canary + "}":          "is not one JSON document",
		"{}\n{}":                         "is not one JSON document",
		`{"format_version": "1.0"}`:      "is not the JSON of a plan",
		planOf(t, `"errored": true`):     "has failed",
		planOf(t, "", tree(nil)):         "is not the JSON of a plan",
		`["` + canary + `"]`:             "is not the JSON of a plan",
		`{"planned_values": {}, "a": 1}`: "newer than version 1",
		planOf(t, "", changeOf(t, "helm_release.a", "create", nil, web(t, `"values": "`+canary+`"`), "")): "helm_release.a: its arguments",
	} {
		_, _, err := read(t, text)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), canary)
	}
	for arguments, want := range map[string]string{
		`"values": ["a: 1", "*` + canary + `"]`:                         "item 2 of its values",
		`"set_sensitive": [{"name": "a", "value": "x,` + canary + `"}]`: `the set_sensitive of "a" does not parse`,
	} {
		failed := planned(t, planOf(t, "", changeOf(t, "helm_release.a", "create", nil, web(t, arguments), "")))[0]
		assert.Contains(t, failed.Error, want)
		assert.NotContains(t, failed.Error, canary)
	}
}

func TestAPlanAsPowerShellSavesIt(t *testing.T) {
	text := []byte{0xff, 0xfe}
	for _, c := range []byte(planOf(t, "", changeOf(t, "helm_release.a", "create", nil, web(t, `"chart": "./new"`), "")) + "\r\n") {
		text = append(text, c, 0)
	}
	assert.Equal(t, []string{"web: install changed add=settings"}, summaries(planned(t, string(text))))
}

func BenchmarkUpdates(b *testing.B) {
	for _, releases := range []int{100, 400, 1600} {
		b.Run(fmt.Sprint(releases), func(b *testing.B) {
			var changes []tree
			for i := range releases {
				at := fmt.Sprintf(`"namespace": "n%d", "set_sensitive": [{"name": "mode", "value": "secret-%d"}]`, i, i)
				changes = append(changes, changeOf(b, fmt.Sprintf("helm_release.web[%d]", i), "update", web(b, at), web(b, at+`, "chart": "./new"`), ""))
			}
			text := planOf(b, "", changes...)
			for b.Loop() {
				batch, tools, err := read(b, text)
				require.NoError(b, err)
				_, err = run.New(tools).Batch(b.Context(), batch, run.BatchOptions{Concurrency: 8})
				require.NoError(b, err)
			}
		})
	}
}
