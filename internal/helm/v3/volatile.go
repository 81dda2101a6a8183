package v3

import (
	"path"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/helm-diff2/helm-diff2/internal/helm"
)

// volatileCalls finds the volatile functions in all text that the render could evaluate.
func volatileCalls(top *chart.Chart, request helm.Request) helm.Calls {
	calls := helm.Calls{}
	calls.ScanValues(request.Values)
	if request.Previous != nil {
		calls.ScanValues(request.Previous.Values)
	}
	for charts := []*chart.Chart{top}; len(charts) > 0; charts = append(charts[1:], charts[0].Dependencies()...) {
		calls.ScanValues(charts[0].Values)
		for _, template := range charts[0].Templates {
			if path.Base(template.Name) != "NOTES.txt" {
				calls.Scan(string(template.Data))
			}
		}
		for _, file := range charts[0].Files {
			if path.Ext(file.Name) != ".md" {
				calls.Scan(string(file.Data))
			}
		}
	}
	return calls
}
