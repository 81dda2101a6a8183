package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

const baseNameAnnotation = "helm-diff/base-name"

// pair is an object before and after; either may be nil.
type pair struct {
	before, after *manifest.Object
	// template is set when objects pair by the template that made them.
	template string
	// renamed says that the sides are two objects: one is removed and the other added.
	renamed bool
}

func (p pair) subject() *manifest.Object { return cmp.Or(p.after, p.before) }

// match pairs the objects that have the same key. Objects that share a key on one side pair in order.
func match[Key comparable](before, after []*manifest.Object, key func(*manifest.Object) Key) (both []pair, removed, added []*manifest.Object) {
	waiting := make(map[Key][]*manifest.Object, len(after))
	for _, object := range after {
		k := key(object)
		waiting[k] = append(waiting[k], object)
	}
	paired := make(map[*manifest.Object]bool, len(after))
	for _, object := range before {
		k := key(object)
		queue := waiting[k]
		if len(queue) == 0 {
			removed = append(removed, object)
			continue
		}
		both, paired[queue[0]], waiting[k] = append(both, pair{before: object, after: queue[0]}), true, queue[1:]
	}
	return both, removed, slices.DeleteFunc(slices.Clone(after), func(o *manifest.Object) bool { return paired[o] })
}

func (options Options) pairs(before, after []*manifest.Object) []pair {
	before, after = sorted(before), sorted(after)
	if options.ByTemplate {
		return pairsByTemplate(before, after)
	}
	pairs, removed, added := match(before, after, (*manifest.Object).ID)
	// An orphan stays as it is, so nothing takes its place.
	removed = slices.DeleteFunc(removed, func(object *manifest.Object) bool {
		orphan := options.Actions[object.ID()] == plan.Orphan
		if orphan {
			pairs = append(pairs, pair{before: object})
		}
		return orphan
	})
	// helm-diff knows an object by its base name, hook or not, and so shows these side by side.
	renamed, removed, added := match(removed, added, func(object *manifest.Object) manifest.ID {
		id := object.ID()
		id.Name, id.Hook = cmp.Or(aliasOf(object).Name, id.Name), false
		return id
	})
	if options.FindRenames > 0 {
		for _, side := range [][]*manifest.Object{removed, added} {
			for i, object := range side {
				side[i] = options.restyle(object)
			}
		}
		for i, j := range Renames(removed, added, options.FindRenames) {
			if j >= 0 {
				renamed, removed[i], added[j] = append(renamed, pair{before: removed[i], after: added[j]}), nil, nil
			}
		}
	}
	for _, p := range renamed {
		pairs = append(pairs, pair{before: p.before, after: p.after, renamed: true})
	}
	return appendUnpaired(pairs, removed, added)
}

func appendUnpaired(pairs []pair, removed, added []*manifest.Object) []pair {
	for _, object := range removed {
		pairs = append(pairs, pair{before: object})
	}
	for _, object := range added {
		pairs = append(pairs, pair{after: object})
	}
	return slices.DeleteFunc(pairs, func(p pair) bool { return p.subject() == nil })
}

// pairsByTemplate pairs the objects of a template by their names if it can, else by their kinds, and else in order.
func pairsByTemplate(before, after []*manifest.Object) []pair {
	labels := map[*manifest.Object]string{}
	for _, side := range [][]*manifest.Object{before, after} {
		count := map[string]int{}
		for _, object := range side {
			source := cmp.Or(object.Source, object.Kind)
			if count[source]++; count[source] > 1 {
				source = fmt.Sprintf("%s %d", source, count[source])
			}
			labels[object] = source
		}
	}
	var pairs []pair
	for _, key := range []func(*manifest.Object) [3]string{
		func(object *manifest.Object) [3]string { return [3]string{object.Source, object.Kind, object.Name} },
		func(object *manifest.Object) [3]string { return [3]string{object.Source, object.Kind} },
		func(object *manifest.Object) [3]string { return [3]string{labels[object]} },
	} {
		var matched []pair
		matched, before, after = match(before, after, key)
		pairs = append(pairs, matched...)
	}
	pairs = appendUnpaired(pairs, before, after)
	for i, p := range pairs {
		pairs[i].template = labels[p.subject()]
	}
	return pairs
}

func sorted(objects []*manifest.Object) []*manifest.Object {
	return slices.SortedStableFunc(slices.Values(objects), func(a, b *manifest.Object) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group(), b.Group()))
	})
}

func aliasOf(object *manifest.Object) (alias plan.Alias) {
	alias.Name, _ = object.Annotation(baseNameAnnotation)
	if object.Namespace == "" {
		alias.Namespace, _ = object.Metadata()["namespace"].(string)
	}
	return alias
}
