// Package valuereads works out from a chart's templates which values they can read, whatever is switched on.
// Where it cannot tell, a value counts as read.
package valuereads

// Chart has the parts of a chart that can read a value.
type Chart struct {
	Name string
	// Templates are by their path in the chart. Files are the others, which a template may pass to tpl.
	Templates    map[string][]byte
	Files        [][]byte
	Dependencies []Dependency
	Subcharts    []Chart
}

// Dependency is an entry of Chart.yaml.
type Dependency struct {
	Name, Alias, Condition string
	Tags                   []string
	// Imports says that it has import-values.
	Imports bool
}
