package planner

import (
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/plan"
)

// warnOfMoves finds the entries of Flux that stay in the repository, and that another entry deletes. Kustomizations do not
// wait for each other to prune.
func (b batch) warnOfMoves(results []Result) {
	deletedBy := map[plan.Object]plan.Object{}
	for i := range results {
		for _, object := range results[i].effects.Deleted() {
			if by := b.members[i].DeclaredBy; by != nil && strings.HasSuffix(object.Group(), ".toolkit.fluxcd.io") {
				deletedBy[plan.Object{Kind: object.Kind, Namespace: object.Namespace, Name: object.Name}] = *by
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
