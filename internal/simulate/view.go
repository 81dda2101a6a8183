package simulate

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// view is the cluster as the script has left it so far: what was there, under the effects of earlier releases, under its
// own. A rule gets a copy, and has no method that changes it.
type view struct {
	*setting
	cluster    knownCluster
	neighbours neighbours
	schemas    *schemas
	// trials holds all items as the first pass has found them.
	trials []*trial
	own    Effects
	// waited counts the own effects that came before a hook Job which the deployer has waited for.
	waited int
	// jobs holds the hook Jobs that have run.
	jobs hookJobs
	// manifestAwaited says that the deployer may have waited for the pods of the manifest.
	manifestAwaited bool
}

// last returns the last effect on an object, or nil.
func (v view) last(k key) *effect {
	if found := v.own.last[k]; found != nil {
		return found
	}
	return v.around.Earlier.last(k)
}

// isCurrent reports whether nothing has happened to the object since.
func (v view) isCurrent(e *effect) bool { return v.last(keyOf(e.written)) == e }

// current returns the last effect on each object of a kind.
func (v view) current(k kind) []*effect {
	return slices.DeleteFunc(append(v.around.Earlier.all(k), v.own.byKind[k]...), func(e *effect) bool { return !v.isCurrent(e) })
}

// currentIn is current for one namespace.
func (v view) currentIn(k kind, namespace string) []*effect {
	effects := append(v.around.Earlier.all(kindIn{k, namespace}), v.own.byKind[k]...)
	return slices.DeleteFunc(effects, func(e *effect) bool { return e.written.Namespace != namespace || !v.isCurrent(e) })
}

// inReachOf returns the effects that may bear on a namespace, and some that do not.
func (v view) inReachOf(namespace string) []*effect {
	return append(v.around.Earlier.inReachOf(namespace), v.own.inOrder...)
}

// unsettled returns the effects that the API server's caches may not have seen yet.
func (v view) unsettled() []*effect { return v.own.inOrder[v.waited:] }

func (v view) settled(e *effect) bool { return !slices.Contains(v.unsettled(), e) }

// get returns the object, or nil.
func (v view) get(ctx context.Context, k key) (map[string]any, answer) {
	if e := v.last(k); e != nil {
		return fieldsOf(e.after), answered
	}
	return v.neighbours.get(ctx, k)
}

// list returns the objects of a kind in one namespace, or those of a cluster-scoped kind.
func (v view) list(ctx context.Context, of kind, namespace string) ([]map[string]any, answer) {
	before, answer := v.neighbours.list(ctx, of, namespace)
	objects := slices.DeleteFunc(slices.Clone(before), func(object map[string]any) bool { return v.last(liveKey(of, object)) != nil })
	for _, e := range v.currentIn(of, namespace) {
		if e.leavesObject() {
			objects = append(objects, e.after.Fields())
		}
	}
	return objects, answer
}

// namespaceOf returns nil if the object's namespace is not known.
func (v view) namespaceOf(ctx context.Context, object *manifest.Object) (map[string]any, answer) {
	name := object.Namespace
	if keyOf(object) == namespaceKey(object.Name) {
		name = object.Name
	}
	namespace, answer := v.get(ctx, namespaceKey(name))
	if answer == answered && namespace == nil {
		// Whoever creates it at the last moment gives it no labels.
		return map[string]any{"metadata": map[string]any{"name": name}}, answer
	}
	return namespace, answer
}

// housekeeping returns the release's namespace, and its record. Either is nil if the script has none.
func (v view) housekeeping() (namespace, record *trial) {
	for _, t := range v.trials {
		switch {
		case t.Part != deploy.InHousekeeping:
			return namespace, record
		case t.IsRecord():
			record = t
		default:
			namespace = t
		}
	}
	return namespace, record
}

// refusedAfter is a refusal that an earlier effect brings about, and so is certain only once that has settled.
func (v view) refusedAfter(first *effect, cause Cause) *Failure {
	failure := refused(cause)
	if !v.settled(first) {
		failure.Unless = NotYetSeen{Object: diff.Name(first.written)}
	}
	return failure
}

// liftedBy is what an effect does to a refusal that comes from the server's caches.
func (v view) liftedBy(first *effect) *lift {
	return &lift{excuse: earlier(first), races: !v.settled(first)}
}
