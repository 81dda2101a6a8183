package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
)

// consult has the old sides rendered of unplanned releases that may define an API which a planned one uses or asks
// for, and reports whether there are any. It downloads a chart only for a release that needs it.
func (c *change) consult(ctx context.Context) bool {
	c.findDefiners()
	var chosen []*pair
	for _, r := range c.those(func(r *pair) bool { return r.planned && r.next != nil }) {
		for _, group := range c.undefined(r, slices.Concat(r.usedGroups(), r.probedGroups())) {
			unread := c.unreadBeside(r)
			if i := slices.IndexFunc(unread, func(other *pair) bool { return slices.Contains(c.groupsOf(other).Defined, group) }); i >= 0 {
				chosen = append(chosen, unread[i])
				continue
			}
			chosen = append(chosen, slices.DeleteFunc(unread, func(other *pair) bool { return c.groupsOf(other).Whole || !c.needs(r, other) })...)
		}
	}
	for _, r := range chosen {
		r.consulted = true
	}
	c.completeOld(ctx, c.those(func(r *pair) bool { return r.consulted }))
	return len(chosen) > 0
}

func (c *change) needs(r, other *pair) bool {
	return other.next != nil && c.batch.listed.needs(r.position, other.position)
}

// unreadBeside returns the releases of the base that share a cluster with this one, and have not been rendered.
func (c *change) unreadBeside(r *pair) []*pair {
	return c.those(func(other *pair) bool { return !other.read() && other.wasInstalled() && other.cluster() == r.cluster() })
}

// groupsOf looks at the base's chart if that is on disk.
func (c *change) groupsOf(r *pair) (groups chartdir.Groups) {
	if folder, _ := c.chartFolder(r.old); folder != nil {
		groups, _ = c.groups.Get(folder, folder.Groups) // What cannot be read is not whole.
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
func (c *change) undefined(r *pair, groups []string) []string {
	defined := map[string]bool{"apiextensions.k8s.io": true, "apiregistration.k8s.io": true}
	for _, other := range c.definers {
		if other.cluster() == r.cluster() {
			for _, definition := range slices.Concat(other.from.side.Definitions(), other.to.side.Definitions()) {
				defined[groupOf(definition)] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(groups))), func(group string) bool {
		return defined[group] || scheme.Scheme.IsGroupRegistered(group) || strings.HasSuffix(group, ".openshift.io") || strings.HasSuffix(group, ".fluxcd.io")
	})
}

// unreadLimits says so where a chart asks for an API that one which was not downloaded may bring.
func (c *change) unreadLimits(r *pair) []side.Unchecked {
	if !r.planned || r.next.Absent {
		return nil
	}
	given := slices.Concat(r.next.Spec.APIVersions, r.to.apis)
	groups := slices.DeleteFunc(c.undefined(r, r.probedGroups()), func(group string) bool {
		return slices.ContainsFunc(given, func(api string) bool { return strings.HasPrefix(api, group+"/") })
	})
	inDoubt := func(other *pair) bool { return other != r && other.cluster() == r.cluster() && c.unknown(other) }
	if len(groups) == 0 || !slices.ContainsFunc(c.pairs, inDoubt) {
		return nil
	}
	return []side.Unchecked{{
		Message: fmt.Sprintf("The chart asks whether the cluster has %s, and was told no; a release that was not rendered may bring that.", strings.Join(groups, ", ")),
		Fix:     "If one does, add it to this release's needs, or pass its chart as --crds-from",
	}}
}

// unknown reports whether nothing tells which CRDs the base's release has.
func (c *change) unknown(r *pair) bool {
	if r.read() {
		return r.from.err != nil
	}
	return r.wasInstalled() && !c.groupsOf(r).Whole
}
