package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// base is the oldSides that the base of a pull request lists. No cluster is asked. It renders no more of either side
// than it must, and so keeps track of what it has rendered.
type base struct {
	planner  *Planner
	options  BatchOptions
	schedule schedule
	head     source.List
	// history starts with the base. The commits before it follow, as far as they were needed.
	history []snapshot
	// pairs starts with the head's units, in their order. Those that only the base has follow.
	pairs []*pair
	// definers are the few pairs with a CRD on a side, as of the last findDefiners.
	definers []*pair
	groups   memo.Map[*chartdir.Chart, chartdir.Groups]
	woken    wokenPairs
}

// pair is one unit at the base and at the head. Either may lack it.
type pair struct {
	old, next *draft
	// oldPosition and position are those in the two lists.
	oldPosition, position int
	// planned says that its inputs differ, or may. consulted says that only its CRDs at the base are wanted.
	planned, consulted bool
	from, to           rendering
	// back counts the commits from the base to the one that has the old side. passedOver is then the base's error.
	back       int
	passedOver string
}

// rendering is one side of a pair, as far as it has been made.
type rendering struct {
	loaded side.Loaded
	side   side.Side
	err    error
}

// latest returns the head's unit, or else the base's.
func (r *pair) latest() *draft { return cmp.Or(r.next, r.old) }

func (r *pair) wasInstalled() bool { return r.old != nil && !r.old.Absent }

func (r *pair) stays() bool { return r.next != nil && !r.next.Absent }

func (r *pair) read() bool { return r.planned || r.consulted }

// sharesCluster reports whether the two go to one place. Each environment is deployed by itself.
func (r *pair) sharesCluster(other *pair) bool {
	one, two := r.latest(), other.latest()
	if one.Alone || two.Alone {
		return r == other
	}
	return one.Environment == two.Environment && one.Cluster.Context == two.Cluster.Context
}

// base pairs the units of the two lists.
func (p *Planner) base(s schedule, batch source.Batch, options BatchOptions) *base {
	old := *batch.Base
	b := &base{planner: p, options: options, schedule: s, head: batch.Head, history: []snapshot{{planner: p, units: old, head: batch.Head}}}
	named := map[source.ID]*pair{}
	for i, unit := range b.head.Units {
		r := &pair{next: p.draft(unit, &secrets.Set{}), position: i}
		if err := old.Broken[unit.Environment]; err != nil {
			r.old = p.draft(source.Unit{Target: unit.Target, Deployer: unit.Deployer, Listed: source.Listed{Err: err}}, r.next.known)
		}
		b.pairs, named[unit.ID()] = append(b.pairs, r), r
	}
	for i, unit := range old.Units {
		if r := named[unit.ID()]; r != nil {
			r.old, r.oldPosition = p.draft(unit, r.next.known), i
		} else if !unit.Absent {
			b.pairs = append(b.pairs, &pair{old: p.draft(unit, &secrets.Set{}), oldPosition: i})
		}
	}
	return b
}

func (b *base) those(test func(*pair) bool) []*pair {
	return slices.DeleteFunc(slices.Clone(b.pairs), func(r *pair) bool { return !test(r) })
}

// prepare makes the sides of the units whose inputs differ. CRDs are the one way in which the others bear on them, or
// they on the others, so it draws in more units until no CRD is in doubt.
func (b *base) prepare(ctx context.Context) ([]preparation, error) {
	suspects := b.differing(ctx, b.pairs)
	b.complete(ctx, suspects)
	// What a source could not tell in outline may turn out to be the same.
	for _, r := range b.differing(ctx, suspects) {
		r.planned = true
	}
	if err := b.checkListed(); err != nil {
		return nil, err
	}
	for {
		b.renderBase(ctx)
		if b.consult(ctx) {
			continue
		}
		// An old side that a source has of its own has no commits before it.
		if b.history[0].commit() != nil {
			if wentBack, err := b.goBack(ctx); err != nil {
				return nil, err
			} else if wentBack {
				continue
			}
		}
		prepared := b.prepareHead(ctx)
		if !b.planDependents(ctx) && !b.consult(ctx) {
			return prepared, nil
		}
	}
}

// checkListed fails for a list that the base cannot give, if no unit of the head will tell of that.
func (b *base) checkListed() error {
	broken := b.history[0].units.Broken
	for _, environment := range slices.Sorted(maps.Keys(broken)) {
		if !slices.ContainsFunc(b.pairs, func(r *pair) bool { return r.planned && r.latest().Environment == environment }) {
			return fmt.Errorf("cannot tell what the base has deployed: %s", b.planner.plain(broken[environment].Error()))
		}
	}
	return nil
}

// complete has the sources turn both sides of these pairs from outlines into whole units.
func (b *base) complete(ctx context.Context, pairs []*pair) {
	_ = parallel.All(
		func() error { b.completeOld(ctx, pairs); return nil },
		func() error {
			completeSide(ctx, b.head, pairs, func(r *pair) (*draft, int) { return r.next, r.position })
			return nil
		})
}

func (b *base) completeOld(ctx context.Context, pairs []*pair) {
	completeSide(ctx, b.history[0].units, pairs, func(r *pair) (*draft, int) { return r.old, r.oldPosition })
}

// completeSide can put the whole units into the drafts, as no outline is ever loaded.
func completeSide(ctx context.Context, list source.List, pairs []*pair, sideOf func(*pair) (*draft, int)) {
	var outlines []*draft
	var positions []int
	for _, r := range pairs {
		if d, position := sideOf(r); d != nil && d.Outline && d.Err == nil {
			outlines, positions = append(outlines, d), append(positions, position)
		}
	}
	if len(positions) == 0 {
		return
	}
	for i, whole := range list.Complete(ctx, positions) {
		whole.Unselected = outlines[i].Unselected
		outlines[i].Unit = whole
	}
}
