package why

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func chartSide(t *testing.T, version, defaults, values string) side.Side {
	t.Helper()
	s := side.Side{Chart: &plan.Chart{Name: "web", Version: version}, Defaults: helm.Defaults{Edition: helm.Edition{Name: "web", Version: version}}}
	require.NoError(t, yaml.Unmarshal([]byte(defaults), &s.Defaults.Values))
	require.NoError(t, yaml.Unmarshal([]byte(values), &s.Values))
	return s
}

func TestChangedValues(t *testing.T) {
	from, to := chartSide(t, "1.0.0", "", "{image: {tag: a}, old: 1, replicas: 2}"), chartSide(t, "1.0.0", "", "{image: {tag: b}, probe: null}")
	to.Values["replicas"] = int64(2) // As from --set.
	assert.Equal(t, []plan.ValueChange{
		{Key: "image.tag", Action: plan.Update}, {Key: "old", Action: plan.Remove}, {Key: "probe", Action: plan.Add},
	}, Inputs(from, to).Values)
	assert.Zero(t, Inputs(side.Side{}, to), "a first install has nothing to compare with")
}

func TestChangedDefaults(t *testing.T) {
	port := plan.DefaultChange{Key: "db.port", Before: 1.0, After: 2.0}
	unused := plan.DefaultChange{Key: "db.port", Before: 1.0, After: 2.0, SwitchedOff: true}
	global := plan.DefaultChange{Key: "global.port", Before: 1.0, After: 2.0}
	for _, c := range []struct {
		defaults, values string
		want             []plan.DefaultChange
	}{
		{"db: {port: 1}", "db: {user: me}", []plan.DefaultChange{port}},
		{"db: {port: 1}", "db: {port: 3}", nil},
		{"db: {port: 1}", "db: null", nil},
		{"db: {enabled: false, port: 1}", "", []plan.DefaultChange{unused}},
		{"db: {enabled: false, port: 1}", "db: {enabled: true}", []plan.DefaultChange{port}},
		{"{global: {port: 1}, db: {global: {port: 1}}}", "", []plan.DefaultChange{global}},
		{"{global: {port: 1}, db: {global: {port: 1}}}", "global: {port: 3}", nil},
	} {
		from, to := chartSide(t, "1.0.0", c.defaults, c.values), chartSide(t, "1.1.0", strings.ReplaceAll(c.defaults, "1", "2"), c.values)
		assert.ElementsMatch(t, c.want, Inputs(from, to).Defaults, c)
	}
}

func TestOnlyANewerChartTellsItsChanges(t *testing.T) {
	for version, want := range map[string][]plan.Changelog{
		"1.10.0": {{Chart: "web", Version: "1.10.0", Entries: []plan.ChangelogEntry{{Kind: "added", Description: "A probe"}, {Description: "A sentence"}}}},
		"1.9.0":  nil,
		"1.8.0":  nil,
	} {
		to := chartSide(t, version, "", "")
		to.Defaults.Edition.Changes = "- kind: added\n  description: A probe\n- A sentence"
		assert.Equal(t, want, Inputs(chartSide(t, "1.9.0", "", ""), to).Changelogs, version)
	}
}

func TestCauses(t *testing.T) {
	// A chart is the data of one ConfigMap. VALUE is "old" before and "new" after, and RANDOM differs in each render.
	for _, c := range []struct {
		oldChart, newChart string
		want               plan.Cause
	}{
		{"a: one", "a: two", plan.ByChart},
		{"a: VALUE", "a: VALUE", plan.ByValues},
		{"a: one, b: VALUE", "a: two, b: VALUE", plan.ByBoth},
		{"a: RANDOM, b: VALUE", "a: RANDOM, b: VALUE", plan.ByValues},
		{"a: RANDOM", "a: RANDOM", ""},
		{"a: new", "a: VALUE", ""},
	} {
		renders := 0
		render := func(chart string, values map[string]any) ([]*manifest.Object, error) {
			renders++
			data := strings.NewReplacer("VALUE", fmt.Sprint(values["value"]), "RANDOM", "r"+strconv.Itoa(renders)).Replace(chart)
			return manifest.Parse("{apiVersion: v1, kind: ConfigMap, metadata: {name: config, namespace: shop}, data: {"+data+"}}", manifest.Options{})
		}
		rendered := func(chart, value string) side.Side {
			values := map[string]any{"value": value}
			objects, err := render(chart, values)
			require.NoError(t, err)
			again := func(_ context.Context, values map[string]any) ([]*manifest.Object, error) {
				return render(chart, values)
			}
			return side.Side{Values: values, Objects: objects, Rendering: &side.Rendering{WithValues: again}}
		}
		causes, err := Experiment{From: rendered(c.oldChart, "old"), To: rendered(c.newChart, "new")}.Run(t.Context())
		require.NoError(t, err)
		var change plan.Change
		change.APIVersion, change.Kind, change.Namespace, change.Name = "v1", "ConfigMap", "shop", "config"
		assert.Equal(t, c.want, causes.Of(change), c)
	}
}
