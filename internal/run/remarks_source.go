package run

import (
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/plan"
)

// sourceRemarks returns those that the source of a batch has on its results.
func sourceRemarks(batch source.Batch, results []Result) (remarks []remark) {
	if batch.Remarks == nil {
		return nil
	}
	plans := make([]plan.Release, len(batch.Head.Units))
	for i := range plans {
		plans[i] = results[i].Release
	}
	for _, r := range batch.Remarks(plans) {
		remarks = append(remarks, remark{unit: r.Position, finding: r.Finding})
	}
	return remarks
}
