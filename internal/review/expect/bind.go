package expect

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Bind returns the binding of a run, whose saved plan will show these changes.
func Bind(run Run, shown []plan.Change, key Key) *plan.Binding {
	binding := inputs(run, key)
	// What the base renders of a secret that lookup keeps is not what the cluster has. The chart and the values bind the new one.
	if key == "" || run.UnderBase {
		return &binding
	}
	key, visible := key.of(run.Release), byObject(shown)
	binding.Hidden = map[string]map[string]string{}
	for id, change := range byObject(run.Changes()) {
		actual, seen, hidden := deltaOf(change), deltaOf(visible[id]), map[string]string{}
		for _, path := range fieldpath.KeysOfBoth(actual, seen) {
			if actual[path] != seen[path] {
				hidden[key.digest(id, path)] = actual[path].digest(key, id, path)
			}
		}
		if len(hidden) > 0 {
			binding.Hidden[id] = hidden
		}
	}
	return &binding
}

// inputs returns all of a binding but what the changes hide.
func inputs(run Run, key Key) plan.Binding {
	own := key.of(run.Release)
	binding := plan.Binding{Cluster: run.ClusterUID, Key: key.digest("key"), Values: map[string]string{}}
	binding.Flags, binding.AsHelmDiff, binding.Base = boundFlags(run.Flags), run.AsHelmDiff, run.UnderBase
	if run.Server != "" {
		binding.Server = publicDigest(run.Server)
	}
	for name, value := range settingsOf(run.To.Values) {
		binding.Values[name] = own.digest("value", name, encoded(value.value))
	}
	if run.To.Rendering != nil {
		binding.Chart, binding.WholeChart = chartDigests(run, own)
	}
	return binding
}

func chartDigests(run Run, key Key) (stripped, whole string) {
	strip := secrets.Stripper(run.To.Objects, run.To.Values)
	var strippedFiles, wholeFiles []string
	for _, file := range run.To.Rendering.Chart.Content() {
		text := string(file.Data)
		wholeFiles = append(wholeFiles, key.digest(file.Path, text))
		// A CRD only describes keys, and is most of a large chart.
		if !strings.HasPrefix(file.Path, "crds/") {
			text = strip(text)
		}
		strippedFiles = append(strippedFiles, publicDigest(file.Path, text))
	}
	// Helm loads subcharts in no fixed order.
	slices.Sort(strippedFiles)
	slices.Sort(wholeFiles)
	return publicDigest(strippedFiles...), key.digest(wholeFiles...)
}

// setting is one of the user's values. A list counts as one.
type setting struct {
	path  fieldpath.Path
	value any
}

func settingsOf(values map[string]any) map[string]setting {
	settings := map[string]setting{}
	fieldpath.Rewrite(values, nil, func(path fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
		if table, isTable := value.(map[string]any); isTable && len(table) > 0 {
			return nil, fieldpath.Descend
		}
		settings[path.String()] = setting{path: path, value: value}
		return value, fieldpath.Replace
	})
	return settings
}
