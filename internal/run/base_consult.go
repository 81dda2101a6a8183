package run

import (
	"context"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
)

// consult has the old sides rendered of unplanned units that may define an API which a planned one uses or asks
// for, and reports whether there are any. It downloads a chart only for a release that needs it.
func (b *base) consult(ctx context.Context) bool {
	b.findDefiners()
	var chosen []*pair
	for _, r := range b.those(func(r *pair) bool { return r.planned && r.next != nil }) {
		for _, group := range b.undefined(r, slices.Concat(r.usedGroups(), r.probedGroups())) {
			unread := b.unreadBeside(r)
			if i := slices.IndexFunc(unread, func(other *pair) bool { return slices.Contains(b.groupsOf(other).Defined, group) }); i >= 0 {
				chosen = append(chosen, unread[i])
				continue
			}
			chosen = append(chosen, slices.DeleteFunc(unread, func(other *pair) bool { return b.groupsOf(other).Whole || !b.needs(r, other) })...)
		}
	}
	for _, r := range chosen {
		r.consulted = true
	}
	b.completeOld(ctx, b.those(func(r *pair) bool { return r.consulted }))
	return len(chosen) > 0
}

func (b *base) needs(r, other *pair) bool {
	return other.next != nil && b.schedule.listed.needs(r.position, other.position)
}

// unreadBeside returns the units of the base that share a cluster with this one, and have not been rendered.
func (b *base) unreadBeside(r *pair) []*pair {
	return b.those(func(other *pair) bool { return !other.read() && other.wasInstalled() && other.sharesCluster(r) })
}

// groupsOf looks at the base's chart if that is on disk.
func (b *base) groupsOf(r *pair) (groups chartdir.Groups) {
	if folder, _ := r.old.loader().ChartFolder(r.old.Dir, r.old.Input); folder != nil {
		groups, _ = b.groups.Get(folder, folder.Groups) // What cannot be read is not whole.
	}
	return groups
}

func (r *pair) usedGroups() []string {
	var groups []string
	for _, object := range slices.Concat(r.from.side.Objects, r.to.side.Objects) {
		groups = append(groups, object.Group())
	}
	return groups
}

func (r *pair) probedGroups() []string {
	return slices.Concat(r.from.loaded.ProbedGroups(), r.to.loaded.ProbedGroups())
}

// undefined returns those of the groups that a chart would have to bring, and that none has so far.
func (b *base) undefined(r *pair, groups []string) []string {
	defined := map[string]bool{"apiextensions.k8s.io": true, "apiregistration.k8s.io": true}
	for _, other := range b.definers {
		if other.sharesCluster(r) {
			for _, definition := range slices.Concat(other.from.side.Definitions(), other.to.side.Definitions()) {
				defined[groupOf(definition)] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(groups))), func(group string) bool {
		return defined[group] || scheme.Scheme.IsGroupRegistered(group) || strings.HasSuffix(group, ".openshift.io") || strings.HasSuffix(group, ".fluxcd.io")
	})
}
