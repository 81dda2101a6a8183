package v3

import (
	"path"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// volatileCalls finds the volatile functions in all text that the render could evaluate. inText says that some are
// in values or in files, which only tpl evaluates.
func volatileCalls(top *chart.Chart, request helm.Request) (calls helm.Calls, inText bool) {
	calls = helm.Calls{}
	calls.ScanValues(request.Values)
	if request.Previous != nil {
		calls.ScanValues(request.Previous.Values)
	}
	var templates []*chart.File
	for charts := []*chart.Chart{top}; len(charts) > 0; charts = append(charts[1:], charts[0].Dependencies()...) {
		calls.ScanValues(charts[0].Values)
		templates = append(templates, charts[0].Templates...)
		for _, file := range charts[0].Files {
			if path.Ext(file.Name) != ".md" {
				calls.Scan(string(file.Data))
			}
		}
	}
	inText = len(calls) > 0
	for _, template := range templates {
		if path.Base(template.Name) != "NOTES.txt" {
			calls.Scan(string(template.Data))
		}
	}
	return calls, inText
}
