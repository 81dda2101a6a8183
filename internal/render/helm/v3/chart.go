package v3

import (
	"cmp"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/valuereads"
)

// chartCopy implements helm.Copy.
type chartCopy struct {
	sdk   *SDK
	chart *chart.Chart
}

func (c chartCopy) Reloader() func() (helm.Copy, error) {
	var files []*loader.BufferedFile
	for _, file := range c.chart.Raw {
		files = append(files, &loader.BufferedFile{Name: file.Name, Data: file.Data})
	}
	return func() (helm.Copy, error) {
		loaded, err := loader.LoadFiles(files)
		return chartCopy{sdk: c.sdk, chart: loaded}, err
	}
}

func (c chartCopy) Raw() (files []helm.File) {
	for _, file := range c.chart.Raw {
		files = append(files, helm.File{Path: file.Name, Data: file.Data})
	}
	return files
}

func (c chartCopy) Loaded(files []helm.File) (helm.Copy, error) {
	var buffered []*loader.BufferedFile
	for _, file := range files {
		buffered = append(buffered, &loader.BufferedFile{Name: file.Path, Data: file.Data})
	}
	loaded, err := loader.LoadFiles(buffered)
	return chartCopy{sdk: c.sdk, chart: loaded}, err
}

func (c chartCopy) Enable(values map[string]any) error {
	return chartutil.ProcessDependenciesWithMerge(c.chart, values)
}

func (c chartCopy) EditTemplates(edit func([]byte) []byte) {
	for _, file := range c.chart.Templates {
		file.Data = edit(file.Data)
	}
	for _, subchart := range c.chart.Dependencies() {
		chartCopy{chart: subchart}.EditTemplates(edit)
	}
}

func (c chartCopy) CRDs() []helm.File {
	var files []helm.File
	for _, crd := range c.chart.CRDObjects() {
		files = append(files, helm.File{Path: crd.Filename, Data: crd.File.Data})
	}
	return files
}

func defaultsOf(c *chart.Chart) helm.Defaults {
	defaults := helm.Defaults{Values: c.Values, Subcharts: map[string]helm.Defaults{}, Declares: c.Metadata.Dependencies != nil}
	defaults.Edition = helm.Edition{Name: c.Name(), Version: c.Metadata.Version, Changes: c.Metadata.Annotations[helm.ChangesAnnotation]}
	for _, subchart := range c.Dependencies() {
		defaults.Subcharts[subchart.Name()] = defaultsOf(subchart)
	}
	for _, dependency := range c.Metadata.Dependencies {
		defaults.Subcharts[cmp.Or(dependency.Alias, dependency.Name)] = defaults.Subcharts[dependency.Name]
	}
	return defaults
}

func (c chartCopy) Files() []helm.File {
	files := c.Raw()
	for _, subchart := range c.chart.Dependencies() {
		files = append(files, chartCopy{chart: subchart}.Files()...)
	}
	return files
}

func (c chartCopy) Defaults() helm.Defaults { return defaultsOf(c.chart) }

func (c chartCopy) Outline() valuereads.Chart {
	outline := valuereads.Chart{Name: c.chart.Name(), Templates: map[string][]byte{}}
	for _, file := range c.chart.Templates {
		outline.Templates[file.Name] = file.Data
	}
	for _, file := range c.chart.Files {
		outline.Files = append(outline.Files, file.Data)
	}
	for _, subchart := range c.chart.Dependencies() {
		outline.Subcharts = append(outline.Subcharts, chartCopy{chart: subchart}.Outline())
	}
	for _, d := range c.chart.Metadata.Dependencies {
		dependency := valuereads.Dependency{Name: d.Name, Alias: d.Alias, Condition: d.Condition, Tags: d.Tags, Imports: len(d.ImportValues) > 0}
		outline.Dependencies = append(outline.Dependencies, dependency)
	}
	return outline
}
