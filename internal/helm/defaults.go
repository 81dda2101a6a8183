package helm

// Defaults are the default values of a chart and, by name or alias, of its subcharts.
type Defaults struct {
	Values    map[string]any
	Subcharts map[string]Defaults
	// Declares says that the Chart.yaml lists dependencies.
	Declares bool
}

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
