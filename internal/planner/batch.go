package planner

import (
	"context"
	"sync"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/plan"
)

// Member is one release of a batch.
type Member struct {
	Upgrade
	// Absent says that the release is to be uninstalled if it is there.
	Absent bool
	// Needs holds the positions of the members that are deployed before this one.
	Needs []int
}

// Batch plans the members, at most concurrency at a time, and calls done as each ends. The results are
// in the order of deployment: that of the list, as far as needs allows.
func (p *Planner) Batch(ctx context.Context, members []Member, concurrency int, done func(plan.Release)) ([]Result, error) {
	order, earlier, err := deploymentOrder(members)
	if err != nil {
		return nil, err
	}
	// The path of a kubeconfig may count from the working folder, which a post-renderer changes.
	for _, member := range members {
		if member.DryRun != DryRunClient {
			_, _, _ = p.connect(member.Cluster) // The member's own plan reports a failure.
		}
	}
	b := batch{members: members, earlier: earlier, jobs: make([]*job, len(members)), results: make([]Result, len(members))}
	rendered := make([]chan struct{}, len(members))
	for i := range rendered {
		rendered[i] = make(chan struct{})
	}
	// Work starts in the order of deployment, so none waits for one that has no place to run.
	inOrder := func(work func(int)) {
		iter.Iterator[int]{MaxGoroutines: concurrency}.ForEach(order, func(i *int) { work(*i) })
	}
	// A render needs the CRDs of the releases before it. Judging a kind needs those of all, to tell one
	// that comes too late from one that never comes.
	inOrder(func(i int) {
		defer close(rendered[i])
		for _, need := range earlier[i] {
			<-rendered[need]
		}
		b.prepare(ctx, p, i)
	})
	for i := range members {
		b.relate(i)
	}
	var reporting sync.Mutex
	inOrder(func(i int) {
		if j := b.jobs[i]; j != nil {
			b.results[i] = j.run(ctx, j.finish)
		}
		reporting.Lock()
		defer reporting.Unlock()
		done(b.results[i].Release)
	})
	results := make([]Result, len(order))
	for position, i := range order {
		results[position] = b.results[i]
	}
	return results, nil
}

type batch struct {
	members []Member
	earlier [][]int
	// A job is nil if its member already has a result.
	jobs    []*job
	results []Result
}

func (b *batch) prepare(ctx context.Context, p *Planner, i int) {
	member := b.members[i]
	if member.Absent && member.DryRun == DryRunClient {
		// With no cluster to ask, nothing is installed.
		b.results[i] = p.newJob(member.Upgrade, plan.Uninstall).result(nil, nil, sides{})
		return
	}
	if member.Absent {
		b.results[i] = p.Uninstall(ctx, member.Target, true)
		return
	}
	j := p.newJob(member.Upgrade, plan.Upgrade)
	for _, other := range b.neighbours(i, b.earlier[i]) {
		j.pending = append(j.pending, other.brought...)
	}
	b.results[i] = j.run(ctx, func(ctx context.Context) (Result, error) { return Result{}, j.prepare(ctx) })
	if b.results[i].Release.Status != plan.Failed {
		j.brought, b.jobs[i] = j.brings(), j
	}
}
