package why

import (
	"bytes"
	"maps"
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
)

// SameChart reports whether the new side, which is rendered, has the old one's version, templates and files. A chart
// in a folder can change and keep its version. Of subcharts, a record has only the versions.
func SameChart(from, to side.Side) bool {
	if from.Chart.Version != to.Chart.Version || from.Chart.Name != to.Chart.Name {
		return false
	}
	current := to.Rendering.Chart.Outline()
	if from.Rendering != nil {
		return reflect.DeepEqual(from.Rendering.Chart.Outline(), current)
	}
	if from.Defaults.Outline == nil {
		return false
	}
	for name, subchart := range inForce(to).Subcharts {
		if newer(from.Defaults.Subcharts[name].Edition.Version, subchart.Edition.Version, false) {
			return false
		}
	}
	old := from.Defaults.Outline()
	sorted := func(files [][]byte) [][]byte { return slices.SortedFunc(slices.Values(files), bytes.Compare) }
	return maps.EqualFunc(old.Templates, current.Templates, bytes.Equal) && slices.EqualFunc(sorted(old.Files), sorted(current.Files), bytes.Equal)
}
