package planner

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// neighbours returns the rendered jobs among these members that go to the same cluster as member i.
func (b *batch) neighbours(i int, members []int) []*job {
	var jobs []*job
	for _, other := range members {
		if j := b.jobs[other]; j != nil && other != i && j.sameCluster(b.members[i].Cluster) {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

func (j *job) sameCluster(settings cluster.Settings) bool {
	if j.client == nil {
		return j.Cluster.Context == settings.Context
	}
	client, _, err := j.planner.connect(settings)
	return err == nil && client.Host() == j.client.Host()
}

// relate tells a job what the other releases do.
func (b *batch) relate(i int) {
	j := b.jobs[i]
	if j == nil {
		return
	}
	earlier := check.Earlier{Creates: map[manifest.ID]merge.Release{}, Deletes: map[manifest.ID]merge.Release{}}
	for _, other := range b.neighbours(i, b.earlier[i]) {
		earlier.Namespaces = append(earlier.Namespaces, other.Namespace)
		for _, object := range other.stored {
			earlier.Deletes[object.ID()] = other.facts.Release
		}
		for _, object := range other.desired {
			delete(earlier.Deletes, object.ID())
			earlier.Creates[object.ID()] = other.facts.Release
		}
	}
	j.facts.Earlier = earlier
	var rest []int
	for other, member := range b.members {
		// Releases that are to go are uninstalled before any is upgraded.
		for _, change := range b.results[other].Release.Changes {
			if change.Action == plan.Remove && j.sameCluster(member.Cluster) {
				earlier.Deletes[idOf(change)] = merge.Release{Namespace: member.Namespace, Name: member.Name}
			}
		}
		if !slices.Contains(b.earlier[i], other) {
			rest = append(rest, other)
		}
	}
	for _, other := range b.neighbours(i, rest) {
		j.late = append(j.late, other.brought...)
	}
}

// brings returns the CRDs that the job's release creates or changes.
func (j *job) brings() crd.Set {
	var objects []*manifest.Object
	for _, definition := range j.pending {
		if definition.Origin == crd.CRDsFolder {
			objects = append(objects, definition.Object)
		}
	}
	for _, object := range j.desired {
		runs := object.Hook == nil || slices.ContainsFunc(events(j.facts.Operation), func(event string) bool { return slices.Contains(object.Hook.Events, event) })
		if runs && crd.Is(object) && !j.servesAlready(object) {
			objects = append(objects, object)
		}
	}
	return crd.Among(objects, crd.OtherRelease, j.facts.Release.String())
}

// servesAlready spares decoding a CRD that the release has deployed as it is.
func (j *job) servesAlready(definition *manifest.Object) bool {
	return j.api != nil && j.api.Serves(definition.Name) &&
		slices.ContainsFunc(j.stored, func(stored *manifest.Object) bool { return stored.Text == definition.Text })
}
