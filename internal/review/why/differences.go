package why

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// identity is the same for all versions of an object's API.
type identity struct {
	group, kind, namespace, name string
	hook                         bool
}

func identityOf(change plan.Change) identity {
	group := schema.FromAPIVersionAndKind(change.APIVersion, "").Group
	return identity{group: group, kind: change.Kind, namespace: change.Namespace, name: change.Name, hook: change.Hook}
}

// differences holds the paths at which each object differs. The empty path stands for the whole object.
type differences map[identity][]fieldpath.Path

func (e Experiment) compare(before, after []*manifest.Object) differences {
	rules := diff.Options{Secrets: diff.Show, Ignore: e.Rules.Ignore, Normalize: e.Rules.Normalize, StripTrailingCR: e.Rules.StripTrailingCR}
	found := differences{}
	for _, change := range diff.Objects(before, after, rules).Changes {
		var paths []fieldpath.Path
		// A CRD has thousands of fields, and none that is random.
		if change.Action == plan.Update && change.Kind != "CustomResourceDefinition" {
			for _, difference := range fieldpath.Compare(change.Before, change.After) {
				paths = append(paths, difference.Path)
			}
		}
		if paths == nil {
			paths = []fieldpath.Path{nil}
		}
		found[identityOf(change)] = paths
	}
	return found
}

// within keeps the paths that are at, above or below one of the other's.
func (d differences) within(other differences) differences {
	return d.keeping(func(id identity, path fieldpath.Path) bool {
		return slices.ContainsFunc(other[id], func(o fieldpath.Path) bool { return leadsTo(o, path) || leadsTo(path, o) })
	})
}

// without drops the paths that are at or below one of the other's.
func (d differences) without(other differences) differences {
	return d.keeping(func(id identity, path fieldpath.Path) bool {
		return !slices.ContainsFunc(other[id], func(o fieldpath.Path) bool { return leadsTo(o, path) })
	})
}

func (d differences) keeping(test func(identity, fieldpath.Path) bool) differences {
	kept := differences{}
	for id, paths := range d {
		for _, path := range paths {
			if test(id, path) {
				kept[id] = append(kept[id], path)
			}
		}
	}
	return kept
}

// leadsTo takes all items of a list for one, as an item may have another position in each state.
func leadsTo(above, path fieldpath.Path) bool {
	return len(above) <= len(path) && slices.EqualFunc(above, path[:len(above)], func(a, b fieldpath.Step) bool {
		return a.Key == b.Key && a.Name == b.Name
	})
}
