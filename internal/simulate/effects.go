package simulate

import (
	"reflect"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// key is an object's identity in the cluster, where a hook and an object of the manifest can meet.
type key struct {
	kind
	namespace, name string
}

type kind struct{ group, name string }

func keyOf(object *manifest.Object) key {
	return key{kind: kind{object.Group(), object.Kind}, namespace: object.Namespace, name: object.Name}
}

func definitionKey(resource cluster.Resource) key {
	return key{kind: kind{"apiextensions.k8s.io", "CustomResourceDefinition"}, name: resource.GroupResource().String()}
}

func liveKey(of kind, object map[string]any) key {
	return key{kind: of, namespace: fieldpath.Get[string](object, "metadata", "namespace"), name: fieldpath.Get[string](object, "metadata", "name")}
}

func namespaceKey(name string) key { return key{kind: kind{name: "Namespace"}, name: name} }

// effect is one write or one deletion.
type effect struct {
	release merge.Release
	// written is the object as the manifest has it. before and after are nil where there is no object.
	written, before, after *manifest.Object
	// was is the object when the operation started, which a hook's policy may have deleted since.
	was  *manifest.Object
	at   cluster.Address
	part deploy.Part
	// whole says that after is all that the object holds, and not only what its manifest has.
	whole bool
}

func (e *effect) deletes() bool { return e != nil && e.after == nil }

func (e *effect) leavesObject() bool { return e != nil && e.after != nil }

func (e *effect) creates() bool { return e.leavesObject() && e.before == nil }

func (e *effect) changes() bool {
	switch {
	case e == nil:
		return false
	case e.before == nil || e.after == nil:
		return e.before != e.after
	case e.before.Text != "" && e.after.Text != "":
		return e.before.Text != e.after.Text
	}
	return !reflect.DeepEqual(merge.Tidy(e.before.Fields()), merge.Tidy(e.after.Fields()))
}

// changesBelow reports whether the effect changes what is below these keys.
func (e *effect) changesBelow(keys ...string) bool {
	return len(fieldpath.Compare(fieldpath.Get[any](fieldsOf(e.was), keys...), fieldpath.Get[any](fieldsOf(e.after), keys...))) > 0
}

// Effects is what a script does to the cluster. The zero value is nothing.
type Effects struct {
	inOrder []*effect
	last    map[key]*effect
	byKind  map[kind][]*effect
}

func (e *Effects) add(next *effect) {
	if e.last == nil {
		e.last, e.byKind = map[key]*effect{}, map[kind][]*effect{}
	}
	k := keyOf(next.written)
	next.was = next.before
	if previous := e.last[k]; previous != nil {
		next.was = previous.was
	}
	e.inOrder, e.byKind[k.kind] = append(e.inOrder, next), append(e.byKind[k.kind], next)
	// The server picks a name for an object that has none, so that meets no other.
	if k.name != "" {
		e.last[k] = next
	}
}

// Intended returns the effects of an operation on its manifest, as far as the two sides tell them.
func Intended(release merge.Release, from, to side.Side) Effects {
	var effects Effects
	for _, item := range deploy.Pair(from.Objects, to.Objects) {
		if item.Managed() {
			effects.add(&effect{release: release, written: item.Object(), before: item.Stored, after: item.Desired})
		}
	}
	return effects
}

// Deleted returns the objects that are gone in the end.
func (e *Effects) Deleted() (objects []*manifest.Object) {
	for _, one := range e.inOrder {
		if one.deletes() && e.last[keyOf(one.written)] == one {
			objects = append(objects, one.written)
		}
	}
	return objects
}

func fieldsOf(object *manifest.Object) map[string]any {
	if object == nil {
		return nil
	}
	return object.Fields()
}
