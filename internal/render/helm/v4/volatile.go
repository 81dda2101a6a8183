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

// draws holds what the volatile functions have given in one render: by function, in the order of the calls.
type draws map[string][][]reflect.Value

// record returns the template functions for a render.
func (d draws) record(request helm.Request) template.FuncMap {
	functions := helm.VolatileFunctions()
	maps.Copy(functions, request.ReplacedFunctions())
	for name := range helm.VolatileFunctions() {
		functions[name] = helm.Intercepted(functions[name], func(_ []reflect.Value, call func() []reflect.Value) []reflect.Value {
			if request.MakesKey != nil && helm.MakesKey(name) {
				request.MakesKey()
			}
			results := call()
			d[name] = append(d[name], results)
			return results
		})
	}
	return functions
}

// replay returns the functions with which the same render gets the same keys and passwords again.
func (d draws) replay(request helm.Request) template.FuncMap {
	functions, left := request.ReplacedFunctions(), maps.Clone(d)
	for name, function := range helm.VolatileFunctions() {
		// Templates sort these lists in place.
		if name == "keys" || name == "values" {
			continue
		}
		functions[name] = helm.Intercepted(function, func(_ []reflect.Value, call func() []reflect.Value) (results []reflect.Value) {
			if len(left[name]) == 0 {
				return call()
			}
			results, left[name] = left[name][0], left[name][1:]
			return results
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
