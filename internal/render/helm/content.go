package helm

import (
	"bytes"
	"slices"
	"strings"
)

// Content returns the own files of the chart and its subcharts, without what gathers in a chart that is the root of
// a repository: hidden folders, and saved plans.
func (c *Chart) Content() []File {
	return slices.DeleteFunc(slices.Clone(c.files), func(file File) bool {
		isPlan := strings.HasSuffix(file.Path, ".json") && bytes.HasPrefix(file.Data, []byte("{\n  \"schemaVersion\""))
		// A shell empties the file that it redirects to before the plan is made.
		return !file.Own() || strings.HasPrefix(file.Path, ".") || isPlan || len(file.Data) == 0
	})
}
