package run

import (
	"context"
	"slices"
	"sync"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// wokenPairs holds the old sides of skipped units that were rendered after all, as another unit may break what they count on. Their
// own plans stay skipped.
type wokenPairs struct {
	mutex sync.Mutex
	sides map[*pair]rendering
}

// skippedBeside renders a skipped unit only when a simulation asks about a namespace that the unit may have objects in. It
// also has the units that only the base lists, as those stay deployed.
func (b *base) skippedBeside(unit int) simulate.Skipped {
	r := b.pairs[unit]
	return func(ctx context.Context, namespace string, dependents bool) ([]*manifest.Object, []merge.Release) {
		return b.wake(ctx, b.those(func(other *pair) bool {
			isSkipped := other.wasInstalled() && (!other.planned || other.next == nil)
			if !isSkipped || !other.sharesCluster(r) || dependents && (other.next == nil || !b.needs(other, r)) {
				return false
			}
			// A Helm release is at home in one namespace. The objects of a sync are anywhere.
			_, isRelease := other.old.Deployer.Records(other.old.Release())
			return namespace == "" || other.old.Namespace == namespace || !isRelease
		}))
	}
}

func (b *base) wake(ctx context.Context, pairs []*pair) (objects []*manifest.Object, unrendered []merge.Release) {
	b.woken.mutex.Lock()
	defer b.woken.mutex.Unlock()
	if b.woken.sides == nil {
		b.woken.sides = map[*pair]rendering{}
	}
	asleep := slices.DeleteFunc(slices.Clone(pairs), func(r *pair) bool { _, done := b.woken.sides[r]; return done })
	// Other simulations read the drafts meanwhile, so copies are completed.
	copies := make([]*pair, len(asleep))
	for i, r := range asleep {
		copies[i] = r
		if !r.read() {
			copies[i] = &pair{old: b.planner.draft(r.old.Unit, r.old.known), oldPosition: r.oldPosition}
		}
	}
	b.completeOld(ctx, slices.DeleteFunc(slices.Clone(copies), (*pair).read))
	sides := iter.Mapper[*pair, rendering]{MaxGoroutines: b.schedule.concurrency}.Map(copies, func(r **pair) rendering {
		if (*r).read() {
			return (*r).from
		}
		return b.renderOld(ctx, *r)
	})
	for i, r := range asleep {
		b.woken.sides[r] = sides[i]
	}
	for _, r := range pairs {
		objects = append(objects, b.woken.sides[r].side.Objects...)
		// A unit that the pull request does not touch is no reason for it to fail. Some tell in their own plan that they cannot be rendered.
		declared := r.old.Input.Declared
		if b.woken.sides[r].err != nil && !r.planned && (declared == nil || declared.Unrenderable == nil) {
			unrendered = append(unrendered, r.old.Release())
		}
	}
	return objects, unrendered
}
