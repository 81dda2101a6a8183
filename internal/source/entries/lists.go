package entries

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/plan"
)

// declarations are the entries of one side, by the object that declares each.
type declarations map[plan.Object]*gitops.Entry

// versionless makes an object the same in every version of its API.
func versionless(object plan.Object) plan.Object {
	object.APIVersion = ""
	return object
}

func declared(entries []gitops.Entry) declarations {
	all := declarations{}
	for i, entry := range entries {
		all[versionless(entry.Object)] = &entries[i]
	}
	return all
}

func (d declarations) find(object *plan.Object) *gitops.Entry {
	if object == nil {
		return nil
	}
	return d[versionless(*object)]
}

// above returns the objects that declare or generate an entry, and those that do so for these.
func (d declarations) above(entry gitops.Entry) (objects []plan.Object) {
	for at, depth := &entry, 0; at != nil && depth < len(d); at, depth = d.find(at.Parent), depth+1 {
		for _, object := range []*plan.Object{at.Generator, at.Parent} {
			if object != nil {
				objects = append(objects, versionless(*object))
			}
		}
	}
	return objects
}

// bothSides returns the units of a pull request. An entry that has left stays in the head,
// as one that is absent, since its deployer may delete its objects.
func bothSides(like source.Unit, commit *checkout.Base, baseEntries, headEntries []gitops.Entry) source.Batch {
	base, head := source.List{Above: map[source.ID][]plan.Object{}}, source.List{}
	before, after := declared(baseEntries), declared(headEntries)
	for _, entry := range headEntries {
		head.Units = append(head.Units, unitOf(entry, like, nil))
		if cause := hiddenBy(entry, after, before); cause != nil {
			unknown := unitOf(entry, like, commit)
			unknown.Err = blame.OnFiles(cause)
			base.Units = append(base.Units, unknown)
		}
	}
	for _, entry := range baseEntries {
		next := after.find(&entry.Object)
		// Where what declares it cannot be read, that one's error stands for it.
		if hiddenBy(entry, before, after) != nil {
			continue
		}
		unit := unitOf(entry, like, commit)
		base.Units, base.Above[unit.ID()] = append(base.Units, unit), before.above(entry)
		if next == nil || next.Cluster != entry.Cluster {
			// The sources list themselves what is deleted, but for the top of Flux, which prunes itself.
			if isTop := entry.Kustomization != nil && entry.Parent == nil; next != nil || !isTop {
				entry = entry.Orphaning()
			}
			entry.Needs = nil
			gone := unitOf(entry, like, nil)
			gone.Absent = true
			head.Units = append(head.Units, gone)
		}
	}
	return source.Batch{Head: head, Base: &base}
}

// hiddenBy says why the other side lacks an entry, if that is only because something above it cannot be read there.
func hiddenBy(entry gitops.Entry, own, other declarations) error {
	for at, depth := &entry, 0; at != nil && other.find(&at.Object) == nil && depth < len(own); at, depth = own.find(at.Parent), depth+1 {
		for _, above := range []*gitops.Entry{other.find(at.Generator), other.find(at.Parent)} {
			if above != nil && above.Unrenderable != nil {
				return fmt.Errorf("%s, which declares it: %w", above.Object, above.Unrenderable)
			}
		}
	}
	return nil
}
