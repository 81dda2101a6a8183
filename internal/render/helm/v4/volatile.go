package v4

import (
	"maps"
	"reflect"
	"slices"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// watchVolatile returns the template functions for a render. Each volatile one tells of its call.
func watchVolatile(request helm.Request, called func()) template.FuncMap {
	functions := helm.VolatileFunctions()
	maps.Copy(functions, request.ReplacedFunctions())
	for name := range helm.VolatileFunctions() {
		functions[name] = helm.Intercepted(functions[name], func(_ []reflect.Value, call func() []reflect.Value) []reflect.Value {
			called()
			return call()
		})
	}
	return functions
}

// addFileMarkers adds those that helm.Pins needs to the chart and its subcharts. They must not stay in the record.
func addFileMarkers(top *chart.Chart) (remove func()) {
	written := map[*chart.Chart][]*common.File{}
	for charts := []*chart.Chart{top}; len(charts) > 0; charts = append(charts[1:], charts[0].Dependencies()...) {
		one := charts[0]
		written[one], one.Templates = one.Templates, slices.Clone(one.Templates)
		for _, file := range written[one] {
			if marker, needed := helm.FileMarker(file.Name); needed {
				one.Templates = append(one.Templates, &common.File{Name: marker.Path, Data: marker.Data})
			}
		}
	}
	return func() {
		for one, templates := range written {
			one.Templates = templates
		}
	}
}
