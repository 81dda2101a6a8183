package digest

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/plan"
)

// Environments groups the releases that are one release in several targets, environments or clusters. Every release is in
// one group, most of them alone.
func Environments(releases []plan.Release) [][]plan.Release {
	var groups [][]plan.Release
	for _, release := range releases {
		i := slices.IndexFunc(groups, func(group []plan.Release) bool {
			return !slices.ContainsFunc(group, func(other plan.Release) bool { return !areEnvironments(other, release) })
		})
		if i < 0 {
			groups = append(groups, []plan.Release{release})
		} else {
			groups[i] = append(groups[i], release)
		}
	}
	return groups
}

func areEnvironments(a, b plan.Release) bool {
	samePlace := a.Target == b.Target && a.Environment == b.Environment && a.KubeContext == b.KubeContext
	return a.Name == b.Name && !samePlace
}
