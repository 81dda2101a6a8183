package chartdir

import (
	"path/filepath"
	"slices"
	"strings"
)

// Nested returns the copies, below a folder, of the chart's local dependencies that have dependencies of their own. Each comes
// after those that it depends on. One that names an absolute path is left out, as that leads out of the copy.
func (c *Chart) Nested(into string) (copies []string, _ error) {
	seen := map[string]bool{c.Path: true}
	isAbsolute := func(d Dependency) bool {
		return d.local() && filepath.IsAbs(strings.TrimPrefix(d.Repository, "file://"))
	}
	var visit func(chart *Chart) error
	visit = func(chart *Chart) error {
		for _, dependency := range chart.Dependencies {
			if !dependency.local() {
				continue
			}
			inner, err := chart.openLocal(dependency)
			if err != nil {
				return err
			}
			if seen[inner.Path] || len(inner.Missing()) == 0 || slices.ContainsFunc(inner.Dependencies, isAbsolute) {
				continue
			}
			seen[inner.Path] = true
			if err := visit(inner); err != nil {
				return err
			}
			copies = append(copies, inner.mirror(into))
		}
		return nil
	}
	err := visit(c)
	return copies, err
}
