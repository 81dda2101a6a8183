package run

import (
	"context"
	"slices"
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
	"github.com/helm-diff2/helm-diff2/plan"
)

// BatchOptions say how a batch is worked through.
type BatchOptions struct {
	// Concurrency is the most units that are planned at a time.
	Concurrency int
	// Done, if it is set, is called as each unit ends, and never twice at once.
	Done func(plan.Release)
	// RenderAll skips no unit for having the same inputs at the base.
	RenderAll bool
	// Earlier must be set for a batch that has a Base.
	Earlier Earlier
}

// oldSides is what a batch takes to be deployed: that of the clusters, or that of the base of a pull request.
type oldSides interface {
	// standing returns the objects that stay although no unit has them, by the number of their cluster.
	standing() map[int][]simulate.Effects
	// skippedBeside returns the way to the units that share a cluster with this one and have no sides, or nil.
	skippedBeside(unit int) simulate.Skipped
	// unlisted tells of what is deployed and is no unit of the batch: by remarks on the units, and by plans of its own.
	unlisted(ctx context.Context, prepared []preparation) ([]remark, []Result)
}

// Batch plans the units. The results are in the order of deployment: that of the list, as far as needs allows. They end
// with the releases that only the base lists.
func (p *Planner) Batch(ctx context.Context, batch source.Batch, options BatchOptions) ([]Result, error) {
	s, err := p.schedule(batch.Head.Units, options.Concurrency)
	if err != nil {
		return nil, err
	}
	var old oldSides
	var prepared []preparation
	if batch.Base == nil {
		live := clusters{planner: p, schedule: s, whole: batch.Whole}
		old, prepared = live, live.prepare(ctx)
	} else {
		base := p.base(s, batch, options)
		if prepared, err = base.prepare(ctx); err != nil {
			return nil, err
		}
		// A commit before the base may have shown more units to remove.
		old, s = base, base.schedule
	}
	results := s.simulate(ctx, prepared, old, options.Done)
	if base, isPullRequest := old.(*base); isPullRequest {
		results = base.excusingReverts(ctx, results)
	}
	remarks, departed := old.unlisted(ctx, prepared)
	results = s.sparingTakenOver(prepared, remarked(results, slices.Concat(sourceRemarks(batch, results), remarks)))
	return p.withPlainPaths(slices.Concat(s.selected(results), departed)), nil
}

// preparation is a unit with its two sides, or with the reason why it has none.
type preparation struct {
	attempt attempt
	sides   sides
	// brings holds the CRDs that it gives to the others.
	brings crd.Set
	// skipped is its plan if there is nothing to compare.
	skipped *Result
	err     error
}

func (d *draft) prepare(ctx context.Context, old oldSide, earlier crd.Set) preparation {
	a := d.attempt()
	s, err := deadline.Within(ctx, d.Timeout, func(ctx context.Context) (sides, error) { return d.sides(ctx, old, earlier) })
	if err != nil {
		return preparation{attempt: a, err: err}
	}
	return preparation{attempt: a, sides: s, brings: s.brings()}
}

// prepareEach gives each unit the CRDs of those that it follows, which a render needs. A simulation needs those of
// all, to tell a kind that comes too late from one that never comes, and so none is simulated until all are prepared.
func (s schedule) prepareEach(meanwhile func(i int), prepare func(i int, earlier crd.Set) preparation) []preparation {
	var brought broughtCRDs
	return inOrder(s, meanwhile, func(i int) preparation {
		prepared := prepare(i, brought.by(func(place int) bool { return s.follows(i, s.order[place]) }))
		brought.add(s.places[i], prepared.brings)
		return prepared
	})
}

// simulate takes each unit through the stages, after those that it follows.
func (s schedule) simulate(ctx context.Context, prepared []preparation, old oldSides, done func(plan.Release)) []Result {
	n := s.neighbourhood(prepared, old)
	var reporting sync.Mutex
	return inOrder(s, func(i int) { n.rehearse(ctx, i, prepared[i]) }, func(i int) Result {
		result := n.finish(ctx, i, prepared[i])
		n.record(i, result.effects)
		if done != nil {
			reporting.Lock()
			defer reporting.Unlock()
			done(result.Release)
		}
		return result
	})
}

func (n *neighbourhood) finish(ctx context.Context, i int, p preparation) Result {
	switch {
	case p.err != nil:
		return p.attempt.failed(p.err)
	case p.skipped != nil:
		return *p.skipped
	}
	s := n.sides[i]
	// The replies of a rehearsal go with this run.
	n.sides[i].cluster.rehearsed = nil
	return p.attempt.run(ctx, func(ctx context.Context) (Result, error) { return p.attempt.stages(ctx, s, n.around(i)) })
}

// rehearse simulates a unit as if no other came before it, only for the cluster's replies. Most of its requests do not
// hang on what it needs, and so its real run finds them answered.
func (n *neighbourhood) rehearse(ctx context.Context, i int, p preparation) {
	if p.err != nil || p.skipped != nil || n.sides[i].cluster.api == nil {
		return
	}
	n.sides[i].cluster.rehearsed = simulate.Remembering(n.sides[i].cluster.Client)
	s, around := n.sides[i], simulate.Surroundings{Late: n.late(i), Pending: n.sides[i].pending}
	// The real run tells of a failure.
	_, _ = deadline.Within(ctx, p.attempt.Timeout, func(ctx context.Context) (simulate.Result, error) {
		return simulate.Run(ctx, s.cluster.rehearsed, s.procedure.Script(s.from, s.to), s.checks, around)
	})
}

// withPlainPaths takes the folders of the two checkouts out of the errors.
func (p *Planner) withPlainPaths(results []Result) []Result {
	results = slices.Clone(results)
	for i := range results {
		results[i].Release.Error = p.plain(results[i].Release.Error)
	}
	return results
}

// plain returns a text with its paths as they count from the top of the repository, under --base.
func (p *Planner) plain(text string) string {
	if commit := p.tools.Loader.Base(); commit != nil && text != "" {
		return commit.Plain(text)
	}
	return text
}
