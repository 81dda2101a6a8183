package helm

import (
	"bytes"
	"path"
	"slices"
)

// Mentions reports whether a word stands in a file that the chart or a subchart may render.
func (c *Chart) Mentions(word string) bool {
	return slices.ContainsFunc(c.files, func(file File) bool { return path.Ext(file.Path) != ".md" && bytes.Contains(file.Data, []byte(word)) })
}
