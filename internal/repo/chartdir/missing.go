package chartdir

import "slices"

// Missing returns the dependencies that `helm dependency build` has yet to put into charts/.
func (c *Chart) Missing() []Dependency {
	return slices.DeleteFunc(slices.Clone(c.Dependencies), func(d Dependency) bool { return slices.ContainsFunc(c.files, d.holds) })
}
