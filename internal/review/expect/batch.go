package expect

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/plan"
)

// BatchOf returns a digest of which releases are planned together, or nothing for a single one.
func BatchOf(runs []Run) string {
	if len(runs) < 2 {
		return ""
	}
	var names []string
	for _, run := range runs {
		names = append(names, run.Server, run.Release.Target, run.Release.Environment, run.Release.Namespace, run.Release.Name)
	}
	return publicDigest(names...)
}

// batches returns the releases that were planned together. A folder of plans has a file for each of them.
func (r Reviewed) batches() (batches [][]plan.Release) {
	places := map[string]int{}
	for _, saved := range r {
		isOneOfABatch := len(saved.Releases) == 1 && saved.Releases[0].Binding != nil && saved.Releases[0].Binding.Batch != ""
		if !isOneOfABatch {
			batches = append(batches, saved.Releases)
			continue
		}
		name := saved.Releases[0].Binding.Batch
		if _, seen := places[name]; !seen {
			places[name], batches = len(batches), append(batches, nil)
		}
		batches[places[name]] = append(batches[places[name]], saved.Releases[0])
	}
	return batches
}

// Dropped returns, as blocked, the releases that would change in a reviewed batch of which a run plans only the others.
func (r Reviewed) Dropped(planned []plan.Release) []plan.Release {
	isPlanned := func(reviewed plan.Release) bool {
		return slices.ContainsFunc(planned, func(release plan.Release) bool { return sameRelease(reviewed, release) })
	}
	var dropped []plan.Release
	for _, batch := range r.batches() {
		// A run may be about some of the targets and environments.
		type place struct{ target, environment string }
		inRun := map[place]bool{}
		for _, release := range batch {
			if isPlanned(release) {
				inRun[place{release.Target, release.Environment}] = true
			}
		}
		for _, release := range batch {
			// A pull request that takes a release off its list deploys nothing for it.
			leavesList := release.Operation == plan.Compare && release.Binding != nil && release.Binding.Base
			if inRun[place{release.Target, release.Environment}] && release.Status != plan.Unchanged && !leavesList && !isPlanned(release) {
				name := plan.Release{
					Name: release.Name, Namespace: release.Namespace, KubeContext: release.KubeContext,
					Target: release.Target, Environment: release.Environment, Operation: release.Operation, Impact: plan.ImpactReview,
				}
				dropped = append(dropped, blocked(name, difference{message: "The reviewed plan changes this release, and this run does not have it."}))
			}
		}
	}
	return dropped
}
