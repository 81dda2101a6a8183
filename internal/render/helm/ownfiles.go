package helm

import (
	"path"
	"slices"
	"strings"
)

// Own reports whether a file, by its path in a chart, is the work of the chart's authors. People keep their
// values beside a chart too, and helmfile wraps manifests that it has already rendered in a chart.
func (f File) Own() bool {
	folder, _, _ := strings.Cut(f.Path, "/")
	rendered := strings.HasPrefix(f.Path, "files/templates/") || strings.HasPrefix(f.Path, "files/charts/") || path.Base(f.Path) == "patched_resources.yaml"
	switch {
	case rendered:
		return false
	case slices.Contains([]string{"Chart.yaml", "values.yaml", "values.schema.json", "README.md", "templates", "crds"}, folder):
		return true
	}
	mayHoldValues := slices.Contains([]string{".yaml", ".yml", ".gotmpl", ".dec", ".env", ".key", ".pem", ".txt", ""}, path.Ext(f.Path))
	return folder != f.Path && folder != "charts" && !mayHoldValues
}

// OwnTexts returns the content of the own files of the chart and its subcharts.
func (c *Chart) OwnTexts() [][]byte {
	var texts [][]byte
	for _, file := range c.files {
		if file.Own() {
			texts = append(texts, file.Data)
		}
	}
	return texts
}

// HasSchema reports whether the chart or a subchart has a schema for its values.
func (c *Chart) HasSchema() bool {
	return slices.ContainsFunc(c.files, func(file File) bool { return file.Path == "values.schema.json" })
}
