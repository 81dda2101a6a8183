package run

import (
	"context"
	"slices"
	"sync"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// wokenPairs holds the objects of skipped units that were rendered after all, as another unit may break what they count on. Their
// own plans stay skipped.
type wokenPairs struct {
	mutex   sync.Mutex
	objects map[*pair][]*manifest.Object
}

// skippedBeside renders a skipped unit only when a simulation asks about a namespace that the unit may have objects in. It
// also has the units that only the base lists, as those stay deployed.
func (b *base) skippedBeside(unit int) simulate.Skipped {
	r := b.pairs[unit]
	return func(ctx context.Context, namespace string, dependents bool) []*manifest.Object {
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

func (b *base) wake(ctx context.Context, pairs []*pair) (objects []*manifest.Object) {
	b.woken.mutex.Lock()
	defer b.woken.mutex.Unlock()
	if b.woken.objects == nil {
		b.woken.objects = map[*pair][]*manifest.Object{}
	}
	asleep := slices.DeleteFunc(slices.Clone(pairs), func(r *pair) bool { _, done := b.woken.objects[r]; return done })
	// Other simulations read the drafts meanwhile, so copies are completed.
	copies := make([]*pair, len(asleep))
	for i, r := range asleep {
		copies[i] = r
		if !r.read() {
			copies[i] = &pair{old: b.planner.draft(r.old.Unit, r.old.known), oldPosition: r.oldPosition}
		}
	}
	b.completeOld(ctx, slices.DeleteFunc(slices.Clone(copies), (*pair).read))
	sides := iter.Mapper[*pair, side.Side]{MaxGoroutines: b.schedule.concurrency}.Map(copies, func(r **pair) side.Side {
		if (*r).read() {
			return (*r).from.side
		}
		// A unit that the pull request does not touch is no reason for it to fail.
		return b.renderOld(ctx, *r).side
	})
	for i, r := range asleep {
		b.woken.objects[r] = sides[i].Objects
	}
	for _, r := range pairs {
		objects = append(objects, b.woken.objects[r]...)
	}
	return objects
}
