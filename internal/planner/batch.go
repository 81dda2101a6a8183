package planner

import (
	"context"
	"slices"
	"sync"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/deadline"
	"github.com/helm-diff2/helm-diff2/internal/predict"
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

// preparation is a member with its two sides, or with the reason why it has none.
type preparation struct {
	attempt attempt
	sides   sides
	// brings holds the CRDs that it gives to the others.
	brings crd.Set
	// standing holds the objects of releases that are known to be deployed, where no cluster tells.
	standing []predict.Effects
	// sameInputs says that there is nothing to compare.
	sameInputs bool
	err        error
}

func (m Member) request(earlier crd.Set) Request {
	if m.Absent && m.Declared != nil {
		return removal{m.Upgrade}
	}
	if m.Absent {
		return Uninstall{Target: m.Target, Flags: m.Flags, IgnoreNotFound: true, offline: m.Flags.DryRun == predict.DryRunClient}
	}
	m.earlier = earlier
	return m.Upgrade
}

// Batch plans the members, at most concurrency at a time, and calls done as each ends. The results are
// in the order of deployment: that of the list, as far as needs allows. whole says that no selector has left any out.
func (p *Planner) Batch(ctx context.Context, members []Member, whole bool, concurrency int, done func(plan.Release)) ([]Result, error) {
	listed, err := deploymentOrder(members)
	if err != nil {
		return nil, err
	}
	b, err := newBatch(p, members, listed, concurrency)
	if err != nil {
		return nil, err
	}
	p.updateFolders(ctx, b)
	// A render needs the CRDs of the releases before it. A prediction needs those of all, to tell a kind
	// that comes too late from one that never comes.
	prepared := inOrder(b, func(i int, prepared []preparation) preparation { return b.prepare(ctx, p, i, prepared) })
	results := b.results(ctx, prepared, done)
	if whole {
		p.compareWithInstalled(ctx, b, prepared, results)
	}
	return listed.arrange(results), nil
}

// results predicts each member after those that it needs.
func (b batch) results(ctx context.Context, prepared []preparation, done func(plan.Release)) []Result {
	intended := b.intended(prepared)
	var reporting sync.Mutex
	return inOrder(b, func(i int, results []Result) Result {
		result := b.finish(ctx, i, prepared, intended, results)
		result.Member = i
		reporting.Lock()
		defer reporting.Unlock()
		done(result.Release)
		return result
	})
}

func (b batch) prepare(ctx context.Context, p *Planner, i int, prepared []preparation) preparation {
	request := b.members[i].request(brought(prepared, b.earlier[i]))
	a := request.attempt()
	s, err := deadline.Within(ctx, a.Timeout, func(ctx context.Context) (sides, error) { return request.sides(ctx, p, a.secrets) })
	if err != nil {
		return preparation{attempt: a, err: err}
	}
	return preparation{attempt: a, sides: s, brings: s.operation.Brings(s.from, s.to, s.cluster.api)}
}

func brought(prepared []preparation, members []int) crd.Set {
	var definitions crd.Set
	for _, i := range members {
		definitions = append(definitions, prepared[i].brings...)
	}
	return definitions
}

// intention is a member's sides with their identities final, and what they tell of its effects.
type intention struct {
	sides   sides
	late    crd.Set
	effects predict.Effects
}

func (b batch) intended(prepared []preparation) []intention {
	intended := make([]intention, len(prepared))
	for i, member := range prepared {
		late := brought(prepared, b.notNeeded(i, b.order))
		s := member.sides.scoped(late)
		intended[i] = intention{sides: s, late: late, effects: predict.Intended(member.attempt.release(), s.from, s.to)}
	}
	return intended
}

func (b batch) finish(ctx context.Context, i int, prepared []preparation, intended []intention, results []Result) Result {
	a := prepared[i].attempt
	if err := prepared[i].err; err != nil {
		return a.failed(err)
	}
	if prepared[i].sameInputs {
		return a.sameInputs(b.members[i].Declared)
	}
	around := predict.Surroundings{Late: intended[i].late, Policies: b.policies[i], Earlier: slices.Clone(prepared[i].standing)}
	for _, other := range b.earlier[i] {
		around.Earlier = append(around.Earlier, results[other].effects)
	}
	for _, other := range b.notNeeded(i, b.order[:slices.Index(b.order, i)]) {
		around.Unordered = append(around.Unordered, intended[other].effects)
	}
	return a.run(ctx, func(ctx context.Context) (Result, error) { return a.stages(ctx, intended[i].sides, around) })
}

// inOrder does the work for each member once that of all before it is done. The work may read their results.
func inOrder[Result any](b batch, work func(i int, results []Result) Result) []Result {
	results, finished := make([]Result, len(b.members)), make([]chan struct{}, len(b.members))
	for i := range finished {
		finished[i] = make(chan struct{})
	}
	// Work starts in the order of deployment, so none waits for one that has no place to run.
	iter.Iterator[int]{MaxGoroutines: b.concurrency}.ForEach(b.order, func(i *int) {
		defer close(finished[*i])
		for _, other := range b.earlier[*i] {
			<-finished[other]
		}
		results[*i] = work(*i, results)
	})
	return results
}
