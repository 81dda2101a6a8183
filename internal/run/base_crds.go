package run

import (
	"context"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
)

// findDefiners is due whenever more sides have been rendered.
func (b *base) findDefiners() {
	b.definers = b.those(func(r *pair) bool { return len(r.from.side.Definitions())+len(r.to.side.Definitions()) > 0 })
}

// deployedBeside returns the CRDs that the base has in a pair's cluster, as far as it has been rendered, but for one's.
func (b *base) deployedBeside(r, but *pair) (definitions crd.Set) {
	for _, other := range b.definers {
		if other != but && other.wasInstalled() && other.sharesCluster(r) {
			old := other.from.side
			definitions = append(definitions, crd.Among(slices.Concat(old.CRDs, old.Objects), crd.OtherRelease, other.old.Release().String())...)
		}
	}
	return definitions
}

// planDependents plans the units that may meet another CRD than at the base, and reports whether there are any.
func (b *base) planDependents(ctx context.Context) bool {
	changing := b.those(func(r *pair) bool { return r.next != nil && r.changesCRDs() })
	dependents := b.those(func(r *pair) bool {
		if r.planned || !r.stays() || r.next.Unselected {
			return false
		}
		return slices.ContainsFunc(changing, func(other *pair) bool { return b.schedule.follows(r.position, other.position) })
	})
	b.complete(ctx, dependents)
	for _, r := range dependents {
		r.planned = true
	}
	return len(dependents) > 0
}

// changesCRDs reports whether the unit adds, changes or drops one.
func (r *pair) changesCRDs() bool {
	if !r.planned || r.to.err != nil {
		return false
	}
	old, next := r.from.side.Definitions(), r.to.side.Definitions()
	return slices.ContainsFunc(slices.Concat(old, next), func(d crd.Definition) bool { return !holds(old, d) || !holds(next, d) })
}

func holds(set crd.Set, definition crd.Definition) bool {
	return slices.ContainsFunc(set, func(other crd.Definition) bool { return other.Object.Text == definition.Object.Text })
}

// groupOf returns a CRD's API group without decoding it: its name is PLURAL.GROUP.
func groupOf(definition crd.Definition) string {
	_, group, _ := strings.Cut(definition.Object.Name, ".")
	return group
}
