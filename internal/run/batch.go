package run

import (
	"context"
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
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
	// sameInputs says that there is nothing to compare.
	sameInputs bool
	err        error
}

func (m Member) request(earlier crd.Set) Request {
	if m.Absent && m.Declared != nil {
		return removal{m.Upgrade}
	}
	if m.Absent {
		return Uninstall{Target: m.Target, Flags: m.Flags, IgnoreNotFound: true, offline: m.Flags.DryRun == simulate.DryRunClient}
	}
	m.earlier = earlier
	return m.Upgrade
}

// Batch plans the members, at most concurrency at a time, and calls done as each ends. The results are
// in the order of deployment: that of the list, as far as needs allows. whole says that no selector has left any out.
func (p *Planner) Batch(ctx context.Context, members []Member, whole bool, concurrency int, done func(plan.Release)) ([]Result, error) {
	b, err := newBatch(p, members, concurrency)
	if err != nil {
		return nil, err
	}
	p.updateFolders(ctx, b)
	// A render needs the CRDs of the releases before it. A prediction needs those of all, to tell a kind
	// that comes too late from one that never comes.
	prepared := b.prepareAll(func(i int, earlier crd.Set) preparation { return prepare(ctx, p, members[i].request(earlier)) })
	results := b.results(ctx, prepared, nil, done)
	if whole {
		p.compareWithInstalled(ctx, b, prepared, results)
	}
	return b.listed.arrange(results), nil
}

// prepareAll gives each member the CRDs of those that it follows.
func (b batch) prepareAll(prepare func(i int, earlier crd.Set) preparation) []preparation {
	var brought broughtCRDs
	return inOrder(b, func(i int) preparation {
		prepared := prepare(i, brought.by(func(place int) bool { return b.follows(i, b.order[place]) }))
		brought.add(b.places[i], prepared.brings)
		return prepared
	})
}

func prepare(ctx context.Context, p *Planner, request Request) preparation {
	a := request.attempt()
	s, err := deadline.Within(ctx, a.Timeout, func(ctx context.Context) (sides, error) { return request.sides(ctx, p, a.secrets) })
	if err != nil {
		return preparation{attempt: a, err: err}
	}
	return preparation{attempt: a, sides: s, brings: s.operation.Brings(s.from, s.to, s.cluster.api)}
}

// results predicts each member after those that it needs. standing has, by the number of a cluster, the objects of other
// releases that are known to be deployed there.
func (b batch) results(ctx context.Context, prepared []preparation, standing map[int][]simulate.Effects, done func(plan.Release)) []Result {
	n := b.neighbourhood(prepared, standing)
	var reporting sync.Mutex
	results := inOrder(b, func(i int) Result {
		result := b.finish(ctx, i, prepared[i], n)
		result.Member = i
		n.record(i, result.effects)
		reporting.Lock()
		defer reporting.Unlock()
		done(result.Release)
		return result
	})
	b.warnOfMoves(results)
	b.spareTakenOver(prepared, results)
	return results
}

func (b batch) finish(ctx context.Context, i int, prepared preparation, n *neighbourhood) Result {
	a := prepared.attempt
	if prepared.err != nil {
		return a.failed(prepared.err)
	}
	if prepared.sameInputs {
		return a.sameInputs(b.members[i].Declared)
	}
	return a.run(ctx, func(ctx context.Context) (Result, error) { return a.stages(ctx, n.sides[i], n.around(i)) })
}
