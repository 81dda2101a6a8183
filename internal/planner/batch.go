package planner

import (
	"context"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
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

// CycleError says that releases need each other.
type CycleError struct{ Releases []string }

func (e *CycleError) Error() string {
	return "needs has a cycle: " + strings.Join(e.Releases, " needs ") + "; take one of these out"
}

// Batch plans the members, at most concurrency at a time, and calls done as each ends. The results are
// in the order of deployment: that of the list, as far as needs allows.
func (p *Planner) Batch(ctx context.Context, members []Member, concurrency int, done func(plan.Release)) ([]Result, error) {
	order, earlier, err := deploymentOrder(members)
	if err != nil {
		return nil, err
	}
	b := batch{members: members, earlier: earlier, jobs: make([]*job, len(members)), results: make([]Result, len(members))}
	rendered := make([]chan struct{}, len(members))
	for i := range rendered {
		rendered[i] = make(chan struct{})
	}
	// A render needs the CRDs of the releases before it. Judging a kind needs those of all, to tell one
	// that comes too late from one that never comes.
	inOrder(order, concurrency, func(i int) {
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
	inOrder(order, concurrency, func(i int) {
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

// Drifts returns the drift of each target, in their order.
func (p *Planner) Drifts(ctx context.Context, targets []Target, concurrency int) []Result {
	results, order := make([]Result, len(targets)), make([]int, len(targets))
	for i := range order {
		order[i] = i
	}
	inOrder(order, concurrency, func(i int) { results[i] = p.Drift(ctx, targets[i]) })
	return results
}

// inOrder starts the work in the given order, so that none waits for one that has no place to run.
func inOrder(order []int, concurrency int, work func(int)) {
	var group errgroup.Group
	group.SetLimit(concurrency)
	for _, i := range order {
		group.Go(func() error { work(i); return nil })
	}
	_ = group.Wait() // No work returns an error.
}

// deploymentOrder also returns, for each member, all that it needs, directly or not.
func deploymentOrder(members []Member) (order []int, earlier [][]int, err error) {
	earlier = make([][]int, len(members))
	placed := make([]bool, len(members))
	var place func(path []int) error
	place = func(path []int) error {
		i := path[len(path)-1]
		if start := slices.Index(path, i); start < len(path)-1 {
			cycle := &CycleError{}
			for _, member := range path[start:] {
				cycle.Releases = append(cycle.Releases, members[member].Namespace+"/"+members[member].Name)
			}
			return cycle
		}
		if placed[i] {
			return nil
		}
		needed := map[int]bool{}
		for _, need := range members[i].Needs {
			if err := place(append(path, need)); err != nil {
				return err
			}
			for _, other := range append(earlier[need], need) {
				needed[other] = true
			}
		}
		earlier[i] = slices.Clip(slices.DeleteFunc(slices.Clone(order), func(other int) bool { return !needed[other] }))
		order, placed[i] = append(order, i), true
		return nil
	}
	for i := range members {
		if err := place([]int{i}); err != nil {
			return nil, nil, err
		}
	}
	return order, earlier, nil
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
		b.results[i] = p.newJob(member.Upgrade, plan.Uninstall).result(nil, nil, sides{}, nil)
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
