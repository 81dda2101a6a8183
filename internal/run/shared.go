package run

import (
	"context"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// shared tells each unit that takes its objects for its own alone of those that are new to it, and that another unit has too.
// unplanned has the objects of units that have no sides.
func (s schedule) shared(prepared []preparation, unplanned map[int][]*manifest.Object) (remarks []remark) {
	type located struct {
		cluster int
		id      manifest.ID
	}
	type holder struct {
		unit   int
		object *manifest.Object
	}
	holders := map[located][]holder{}
	for i, unit := range s.units {
		if _, isExclusive := unit.Deployer.(deploy.Exclusive); isExclusive {
			for _, object := range slices.Concat(prepared[i].sides.to.Objects, unplanned[i]) {
				at := located{s.clusters[i], object.ID()}
				holders[at] = append(holders[at], holder{i, object})
			}
		}
	}
	for i, unit := range s.units {
		deployer, isExclusive := unit.Deployer.(deploy.Exclusive)
		if !isExclusive {
			continue
		}
		for _, object := range prepared[i].sides.arriving() {
			for _, other := range holders[located{s.clusters[i], object.ID()}] {
				if other.unit == i || !deployer.Contends(object, other.object) {
					continue
				}
				remarks = append(remarks, remark{unit: i, finding: check.Shared(object, s.units[other.unit].Name, deployer.FailsOnShared())})
				break
			}
		}
	}
	return remarks
}

// arriving returns the objects of the new side that the old one lacks.
func (s sides) arriving() (objects []*manifest.Object) {
	for _, item := range deploy.Pair(s.from.Objects, s.to.Objects) {
		if item.Stored == nil && item.Managed() {
			objects = append(objects, item.Desired)
		}
	}
	return objects
}

// besideArrivals renders the skipped units that may have an object which is new to another: those that deploy to that one's namespace, or
// to the object's. What does not render is passed over, as it only adds to plans that stand without it.
func (b *base) besideArrivals(ctx context.Context, prepared []preparation) map[int][]*manifest.Object {
	type place struct {
		cluster   int
		namespace string
	}
	s, wanted := b.schedule, map[place]bool{}
	for i, unit := range s.units {
		if _, isExclusive := unit.Deployer.(deploy.Exclusive); isExclusive {
			for _, object := range prepared[i].sides.arriving() {
				wanted[place{s.clusters[i], object.Namespace}], wanted[place{s.clusters[i], unit.Namespace}] = true, true
			}
		}
	}
	skipped := b.those(func(r *pair) bool {
		return !r.planned && r.stays() && r.wasInstalled() && wanted[place{s.clusters[r.position], r.next.Namespace}]
	})
	objects := map[int][]*manifest.Object{}
	renderings := iter.Mapper[*pair, rendering]{MaxGoroutines: s.concurrency}.Map(skipped, func(r **pair) rendering { return b.renderOld(ctx, *r) })
	for i, r := range skipped {
		objects[r.position] = renderings[i].side.Objects
	}
	return objects
}
