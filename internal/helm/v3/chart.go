package v3

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/helm-diff2/helm-diff2/internal/helm"
)

type loadedChart struct {
	files    []*loader.BufferedFile
	crds     []chart.CRD
	everyCRD func() string
	unused   atomic.Pointer[chart.Chart]
}

func newChart(loaded *chart.Chart) *loadedChart {
	c := &loadedChart{crds: loaded.CRDObjects()}
	for _, file := range loaded.Raw {
		c.files = append(c.files, &loader.BufferedFile{Name: file.Name, Data: file.Data})
	}
	c.everyCRD = sync.OnceValue(func() string { return stream(c.crds) })
	c.unused.Store(loaded)
	return c
}

// fresh returns a chart that no action has touched, as they change it in place.
func (c *loadedChart) fresh() (*chart.Chart, error) {
	if first := c.unused.Swap(nil); first != nil {
		return first, nil
	}
	return loader.LoadFiles(c.files)
}

func (c *loadedChart) CRDs(values map[string]any) (string, error) {
	if len(c.crds) == 0 {
		return "", nil
	}
	fresh, err := c.fresh()
	if err != nil {
		return "", err
	}
	if err := chartutil.ProcessDependenciesWithMerge(fresh, helm.CopyValues(values)); err != nil {
		return "", err
	}
	return c.enabledCRDs(fresh), nil
}

func (c *loadedChart) EveryCRD() string { return c.everyCRD() }

// enabledCRDs spares copying megabytes again where no subchart with CRDs is disabled or has an alias.
func (c *loadedChart) enabledCRDs(processed *chart.Chart) string {
	enabled := processed.CRDObjects()
	if slices.EqualFunc(enabled, c.crds, func(a, b chart.CRD) bool { return a.Filename == b.Filename }) {
		return c.everyCRD()
	}
	return stream(enabled)
}

func stream(crds []chart.CRD) string {
	var documents []string
	for _, crd := range crds {
		documents = append(documents, helm.Document(crd.Filename, string(crd.File.Data)))
	}
	return strings.Join(documents, "")
}

func defaultsOf(c *chart.Chart) helm.Defaults {
	defaults := helm.Defaults{Values: c.Values, Subcharts: map[string]helm.Defaults{}, Declares: c.Metadata.Dependencies != nil}
	for _, subchart := range c.Dependencies() {
		defaults.Subcharts[subchart.Name()] = defaultsOf(subchart)
	}
	for _, dependency := range c.Metadata.Dependencies {
		defaults.Subcharts[cmp.Or(dependency.Alias, dependency.Name)] = defaults.Subcharts[dependency.Name]
	}
	return defaults
}
