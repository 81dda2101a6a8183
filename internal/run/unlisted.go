package run

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/plan"
)

// compareWithInstalled tells of the releases that a cluster has and the batch does not list. It only adds to plans that
// stand without it, so what cannot be read is passed over.
func (p *Planner) compareWithInstalled(ctx context.Context, b batch, prepared []preparation, results []Result) {
	byCluster := map[string][]int{}
	for _, i := range b.order {
		if client := prepared[i].sides.cluster.client; client != nil && !prepared[i].sides.operation.Syncs() {
			byCluster[client.Host()] = append(byCluster[client.Host()], i)
		}
	}
	for host, positions := range byCluster {
		in := inventory{Planner: p, batch: b, prepared: prepared, results: results, positions: positions, listed: map[store.Name]bool{}}
		for _, member := range b.members {
			// Environments may share a cluster, and a member that failed is listed all the same.
			if p.clusterOf(member) == host {
				recorded := member.recorded()
				in.listed[store.Name{Namespace: recorded.Namespace, Name: recorded.Name}] = true
			}
		}
		in.warnOfRenames(ctx, in.noteUnlisted(ctx))
	}
}

// inventory is the members of a batch that go to one cluster.
type inventory struct {
	*Planner
	batch     batch
	prepared  []preparation
	results   []Result
	positions []int
	listed    map[store.Name]bool
}

// unlisted returns what a member's credentials find in a namespace, or in all.
func (in inventory) unlisted(ctx context.Context, position int, namespace string) []store.Name {
	names, _ := deadline.Within(ctx, in.batch.members[position].Timeout, func(ctx context.Context) ([]store.Name, error) {
		return in.prepared[position].sides.cluster.records.Installed(ctx, namespace)
	})
	return slices.DeleteFunc(names, func(name store.Name) bool { return in.listed[name] })
}

// noteUnlisted gives the note to the first member of each namespace, and returns the releases of all.
func (in inventory) noteUnlisted(ctx context.Context) []store.Name {
	seen := map[string]bool{}
	first := slices.DeleteFunc(slices.Clone(in.positions), func(i int) bool {
		repeats := seen[in.batch.members[i].Namespace]
		seen[in.batch.members[i].Namespace] = true
		return repeats
	})
	found, _ := parallel.Map(ctx, first, func(ctx context.Context, i int) ([]store.Name, error) {
		names, member := in.unlisted(ctx, i, in.batch.members[i].Namespace), in.batch.members[i]
		if len(names) > 0 {
			in.results[i].add(check.Unlisted(member.Cluster.Context, names))
		}
		return names, nil
	})
	return slices.Concat(found...)
}

// warnOfRenames reads the records of the unlisted releases, if the batch installs any.
func (in inventory) warnOfRenames(ctx context.Context, unlisted []store.Name) {
	var newcomers []newcomer
	var gone []check.Instance
	reader := 0
	for _, i := range in.positions {
		s, member := in.prepared[i].sides, in.batch.members[i]
		switch {
		case s.operation.Name == plan.Install:
			newcomers, reader = append(newcomers, newcomer{instance(member.Target, s.to), &in.results[i]}), i
		case member.Absent && s.from.Chart != nil:
			old := instance(member.Target, s.from)
			old.Uninstalled = true
			gone = append(gone, old)
		}
	}
	if len(newcomers) == 0 {
		return
	}
	// A release that has moved may have left a namespace in which the batch has nothing.
	for _, name := range in.unlisted(ctx, reader, "") {
		hasNamesake := slices.ContainsFunc(newcomers, func(n newcomer) bool { return n.Release.Name == name.Name })
		if hasNamesake && !slices.Contains(unlisted, name) {
			unlisted = append(unlisted, name)
		}
	}
	target, records := in.batch.members[reader].Target, in.prepared[reader].sides.cluster.records
	others, _ := parallel.Map(ctx, unlisted, func(ctx context.Context, name store.Name) (check.Instance, error) {
		other := check.Instance{KubeContext: target.Cluster.Context, Release: merge.Release{Namespace: name.Namespace, Name: name.Name}, Unrelated: true}
		last, err := deadline.Within(ctx, target.Timeout, func(ctx context.Context) (*helm.Release, error) {
			return records.Revision(ctx, name.Namespace, name.Name, Latest)
		})
		if err == nil {
			other.Chart, other.Values = last.Chart.Name, last.Values
		}
		return other, nil
	})
	warnOfRenames(newcomers, append(gone, others...))
}
