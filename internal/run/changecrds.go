package run

import (
	"context"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/plan"
)

// prepare makes the sides of the planned releases. CRDs are the one way in which the others bear on them, or they on
// the others, so it draws in more releases until no CRD is in doubt.
func (c *change) prepare(ctx context.Context) []preparation {
	for {
		c.renderBase(ctx)
		if c.consult(ctx) {
			continue
		}
		prepared := c.batch.prepareAll(func(i int, earlier crd.Set) preparation { return c.prepareOne(ctx, c.pairs[i], earlier) })
		if c.planDependents(ctx) || c.consult(ctx) {
			continue
		}
		for i := range prepared {
			prepared[i].sides.to.Unchecked = append(prepared[i].sides.to.Unchecked, c.unreadLimits(c.pairs[i])...)
		}
		return prepared
	}
}

// renderBase takes two passes, as the first finds the CRDs that the second may depend on.
func (c *change) renderBase(ctx context.Context) {
	pairs := c.those(func(r *pair) bool { return r.wasInstalled() && r.read() })
	for range 2 {
		c.findDefiners()
		others := map[*pair]crd.Set{}
		for _, r := range pairs {
			others[r] = c.deployedIn(r.cluster(), r)
		}
		iter.Iterator[*pair]{MaxGoroutines: c.batch.concurrency}.ForEach(pairs, func(r **pair) { c.renderOld(ctx, *r, others[*r]) })
	}
}

func (r *pair) read() bool { return r.planned || r.consulted }

func (c *change) prepareOne(ctx context.Context, r *pair, earlier crd.Set) preparation {
	prepared := preparation{attempt: r.attempt, sameInputs: !r.planned}
	if r.next.Absent {
		prepared.attempt.operation = plan.Uninstall
	}
	if !r.planned {
		return prepared
	}
	s, err := c.sides(ctx, r, earlier)
	if prepared.err = err; err != nil {
		return prepared
	}
	old := s.from.Definitions()
	prepared.sides = s
	prepared.brings = slices.DeleteFunc(s.operation.Brings(s.from, s.to, nil), func(d crd.Definition) bool { return holds(old, d) })
	return prepared
}

// standing returns the objects of the releases that the head no longer lists, by the number of their cluster.
func (c *change) standing() map[int][]simulate.Effects {
	standing := map[int][]simulate.Effects{}
	for _, left := range c.pairs[len(c.batch.members):] {
		if cluster, isUsed := c.batch.numbers[c.destination(left.old.Member)]; isUsed {
			standing[cluster] = append(standing[cluster], simulate.Intended(left.old.release(), side.Side{}, left.from.side))
		}
	}
	return standing
}

func holds(set crd.Set, definition crd.Definition) bool {
	return slices.ContainsFunc(set, func(other crd.Definition) bool { return other.Object.Text == definition.Object.Text })
}

// findDefiners is due whenever more sides have been rendered.
func (c *change) findDefiners() {
	c.definers = c.those(func(r *pair) bool { return len(r.from.side.Definitions())+len(r.to.side.Definitions()) > 0 })
}

// deployedIn returns the CRDs of the base's releases that have been rendered, but for one's.
func (c *change) deployedIn(cluster [2]string, but *pair) crd.Set {
	var deployed crd.Set
	for _, r := range c.definers {
		if r != but && r.from.done && r.cluster() == cluster {
			deployed = append(deployed, crd.Among(slices.Concat(r.from.side.CRDs, r.from.side.Objects), crd.OtherRelease, r.old.release().String())...)
		}
	}
	return deployed
}

// groupOf goes by the name, which is PLURAL.GROUP.
func groupOf(definition crd.Definition) string {
	_, group, _ := strings.Cut(definition.Object.Name, ".")
	return group
}

// planDependents plans the releases that may meet another CRD than at the base, and reports whether there are any.
func (c *change) planDependents(ctx context.Context) bool {
	changed := make([][]string, len(c.batch.members))
	var changing []int
	for i := range changed {
		if changed[i] = c.pairs[i].changedGroups(); len(changed[i]) > 0 {
			changing = append(changing, i)
		}
	}
	dependents := c.those(func(r *pair) bool {
		if r.planned || r.entry().Unselected || r.next == nil || r.next.Absent {
			return false
		}
		return slices.ContainsFunc(changing, func(i int) bool { return c.batch.follows(r.position, i) && c.mayUse(r, i, changed[i]) })
	})
	c.plan(ctx, dependents)
	return len(dependents) > 0
}

// changedGroups returns the groups of the CRDs that the release adds, changes or drops.
func (r *pair) changedGroups() []string {
	if !r.planned || r.to.err != nil {
		return nil
	}
	var groups []string
	old, next := r.from.side.Definitions(), r.to.side.Definitions()
	for _, definition := range slices.Concat(old, next) {
		if !holds(old, definition) || !holds(next, definition) {
			groups = append(groups, groupOf(definition))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(groups)))
}

// mayUse reports whether a release needs the one at this position, or has a chart that names one of its groups.
func (c *change) mayUse(r *pair, position int, groups []string) bool {
	if c.batch.listed.needs(r.position, position) {
		return true
	}
	folder, _ := c.chartFolder(r.next) // It was read to find its inputs the same.
	if folder == nil {
		return false
	}
	mentions, _ := folder.Mentions(groups)
	return mentions
}
