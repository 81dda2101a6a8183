// Package valuereads works out from a chart's templates which values they can read, whatever is switched on.
// Where it cannot tell, a value counts as read.
package valuereads

import (
	"slices"
	"strings"
)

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

// dependenciesOn makes one up for a subchart that Chart.yaml does not list, as Helm renders it all the same.
func (c Chart) dependenciesOn(name string) []Dependency {
	listed := slices.DeleteFunc(slices.Clone(c.Dependencies), func(d Dependency) bool { return d.Name != name })
	if len(listed) == 0 {
		return []Dependency{{Name: name}}
	}
	return listed
}

// read notes what Helm itself reads for the dependency: in its parent's values, its own, and the top chart's.
func (d Dependency) read(parent, own, top *place) {
	for condition := range strings.SplitSeq(d.Condition, ",") {
		if condition = strings.TrimSpace(condition); condition != "" {
			value{{place: parent}}.path(strings.Split(condition, "."))
		}
	}
	for _, tag := range d.Tags {
		top.child("tags").child(tag)
	}
	if d.Imports {
		own.child("exports").readWhole()
	}
}
