package run

import (
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// warnOfMoves finds the entries of Flux that stay in the repository, and that another entry deletes. Kustomizations do not
// wait for each other to prune.
func (b batch) warnOfMoves(results []Result) {
	deletedBy := map[plan.Object]plan.Object{}
	for i := range results {
		for _, object := range results[i].effects.Deleted() {
			if by := b.members[i].DeclaredBy; by != nil && strings.HasSuffix(object.Group(), ".toolkit.fluxcd.io") {
				deletedBy[versionlessOf(object)] = *by
			}
		}
	}
	for i, member := range b.members {
		entry := member.Declared
		if entry == nil || member.Absent || entry.Parent == nil || !entry.Rules.Cascades {
			continue
		}
		if from, isDeleted := deletedBy[versionless(entry.Object)]; isDeleted && from != *entry.Parent {
			results[i].add(check.MovedDeployer(entry.Object, from, *entry.Parent))
		}
	}
}

// spareTakenOver takes the command to delete an orphan out of its finding if another member has the object.
func (b batch) spareTakenOver(prepared []preparation, results []Result) {
	type located struct {
		cluster int
		object  plan.Object
	}
	type orphan struct {
		member  int
		finding *plan.Finding
	}
	orphans := map[located][]orphan{}
	for i := range results {
		for j, finding := range results[i].Release.Findings {
			if finding.Code == plan.Orphaned && finding.Object != nil {
				at := located{cluster: b.clusters[i], object: versionless(*finding.Object)}
				orphans[at] = append(orphans[at], orphan{member: i, finding: &results[i].Release.Findings[j]})
			}
		}
	}
	for i, member := range b.members {
		for _, object := range prepared[i].sides.to.Objects {
			for _, left := range orphans[located{cluster: b.clusters[i], object: versionlessOf(object)}] {
				if left.member != i {
					left.finding.Fix = check.KeepFor(member.release().String())
				}
			}
		}
	}
}

func versionlessOf(object *manifest.Object) plan.Object {
	return plan.Object{Kind: object.Kind, Namespace: object.Namespace, Name: object.Name}
}
