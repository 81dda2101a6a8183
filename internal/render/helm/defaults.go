package helm

import "github.com/helm-diff2/helm-diff2/internal/render/valuereads"

// Defaults are the default values of a chart and, by name or alias, of its subcharts.
type Defaults struct {
	Values    map[string]any
	Subcharts map[string]Defaults
	// Declares says that the Chart.yaml lists dependencies.
	Declares bool
	// Edition is the chart that has these defaults.
	Edition Edition
	// Outline, of a stored chart, is its release's.
	Outline func() valuereads.Chart
	// InForce, of a chart that was rendered, is what Helm made of the defaults and stores: it has only the subcharts
	// that are enabled, and with --reuse-values the defaults of the revision before.
	InForce *Defaults
}

// ChangesAnnotation is where a Chart.yaml lists what is new in its version.
const ChangesAnnotation = "artifacthub.io/changes"

// Edition is one version of a chart, with the text of its ChangesAnnotation.
type Edition struct{ Name, Version, Changes string }

// Allows reports whether the defaults have the key, or an empty place that is meant to take any key.
func (d Defaults) Allows(keys []string) bool {
	if subchart, found := d.Subcharts[keys[0]]; found && (len(keys) == 1 || keys[1] == "global" || subchart.Allows(keys[1:])) {
		return true
	}
	table := d.Values
	for i, key := range keys {
		value, found := table[key]
		if !found {
			return i > 0 && len(table) == 0
		}
		table, _ = value.(map[string]any)
	}
	return true
}
