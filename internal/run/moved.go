package run

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/plan"
)

// sparingTakenOver returns the results without the command to delete an orphan that another unit deploys.
func (s schedule) sparingTakenOver(prepared []preparation, results []Result) []Result {
	type located struct {
		cluster               int
		kind, namespace, name string
	}
	type orphan struct{ unit, finding int }
	orphans := map[located][]orphan{}
	for i, result := range results {
		for j, finding := range result.Release.Findings {
			if object := finding.Object; finding.Code == plan.Orphaned && object != nil {
				at := located{s.clusters[i], object.Kind, object.Namespace, object.Name}
				orphans[at] = append(orphans[at], orphan{unit: i, finding: j})
			}
		}
	}
	results = slices.Clone(results)
	for i, unit := range s.units {
		for _, object := range prepared[i].sides.to.Objects {
			for _, left := range orphans[located{s.clusters[i], object.Kind, object.Namespace, object.Name}] {
				if left.unit != i {
					release := &results[left.unit].Release
					release.Findings = slices.Clone(release.Findings)
					release.Findings[left.finding].Fix = check.KeepFor(unit.Release().String())
				}
			}
		}
	}
	return results
}
