package run

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// moves warns of each unit that stays, while another than its parent deletes the object that declares it.
func (s schedule) moves(results []Result) (remarks []remark) {
	deletedBy := map[manifest.ID]plan.Object{}
	for i, unit := range s.units {
		for _, object := range results[i].effects.Deleted() {
			if unit.DeclaredBy != nil {
				deletedBy[object.ID()] = *unit.DeclaredBy
			}
		}
	}
	for i, unit := range s.units {
		if unit.Absent || unit.Parent == nil {
			continue
		}
		if from, isDeleted := deletedBy[idOf(*unit.DeclaredBy)]; isDeleted && from != *unit.Parent {
			remarks = append(remarks, remark{unit: i, finding: check.MovedDeployer(*unit.DeclaredBy, from, *unit.Parent)})
		}
	}
	return remarks
}

func idOf(object plan.Object) manifest.ID {
	group := schema.FromAPIVersionAndKind(object.APIVersion, "").Group
	return manifest.ID{Group: group, Kind: object.Kind, Namespace: object.Namespace, Name: object.Name}
}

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
