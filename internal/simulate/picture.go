package simulate

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// picture is the cluster as the operation has left it so far: what is live, under the effects of earlier
// releases, under its own.
type picture struct {
	earlier Others
	own     Effects
	// waited counts the own effects that came before a hook Job which Helm has waited for.
	waited int

	// reader is nil where the plan does not look around.
	reader *reader
	// stored holds the old side's objects, which stand for the live ones where there is no reader.
	stored Effects
}

func (o Operation) storedObjects(steps []Step) (stored Effects) {
	for _, step := range steps {
		if step.Stored != nil && step.Managed() && !o.StartsFromNothing {
			stored.add(&effect{written: step.Stored, after: step.Stored})
		}
	}
	return stored
}

// inReachOf returns the effects that may bear on a namespace, and some that do not.
func (p *picture) inReachOf(namespace string) []*effect {
	return append(p.earlier.inReachOf(namespace), p.own.inOrder...)
}

// isCurrent reports whether nothing has happened to the object since.
func (p *picture) isCurrent(e *effect) bool { return p.last(keyOf(e.written)) == e }

func (p *picture) last(k key) *effect {
	if found := p.own.last[k]; found != nil {
		return found
	}
	return p.earlier.last(k)
}

// current returns the last effect on each object of a kind.
func (p *picture) current(k kind) []*effect {
	return slices.DeleteFunc(append(p.earlier.all(k), p.own.byKind[k]...), func(e *effect) bool { return !p.isCurrent(e) })
}

// currentIn is current for one namespace.
func (p *picture) currentIn(k kind, namespace string) []*effect {
	effects := append(p.earlier.all(kindIn{k, namespace}), p.own.byKind[k]...)
	return slices.DeleteFunc(effects, func(e *effect) bool { return e.written.Namespace != namespace || !p.isCurrent(e) })
}

// settled reports whether the API server's caches have had time to see the effect.
func (p *picture) settled(e *effect) bool { return !slices.Contains(p.own.inOrder[p.waited:], e) }

// get returns the object, or nil if there is none. It is not known if these credentials may not read it.
func (p *picture) get(ctx context.Context, k key) (object map[string]any, known bool) {
	if e := p.last(k); e != nil {
		return fieldsOf(e.after), true
	}
	if stored := p.stored.last[k]; stored != nil && p.reader == nil {
		return stored.after.Fields(), true
	}
	return p.reader.get(ctx, k)
}

// list returns the objects of a kind in one namespace, or those of a cluster-scoped kind, and whether these are all.
func (p *picture) list(ctx context.Context, of kind, namespace string) (objects []map[string]any, known bool) {
	live, known := p.reader.list(ctx, of, namespace)
	objects = slices.DeleteFunc(slices.Clone(live), func(object map[string]any) bool { return p.last(liveKey(of, object)) != nil })
	effects := p.currentIn(of, namespace)
	if p.reader == nil {
		untouched := slices.DeleteFunc(slices.Clone(p.stored.byKind[of]), func(e *effect) bool { return p.last(keyOf(e.written)) != nil })
		effects = append(untouched, effects...)
	}
	for _, e := range effects {
		if e.leavesObject() && e.written.Namespace == namespace {
			objects = append(objects, e.after.Fields())
		}
	}
	return objects, known
}

// reader reads what stands around the release, each thing once. It keeps the first error that is not about
// rights, for the walk to return.
type reader struct {
	cluster Cluster
	api     *cluster.API
	objects memo.Map[key, map[string]any]
	lists   memo.Map[key, []map[string]any]
	err     error
}

func (r *reader) get(ctx context.Context, k key) (object map[string]any, known bool) {
	if r == nil {
		return nil, false
	}
	object, err := r.objects.Get(k, func() (map[string]any, error) {
		resource, served := r.api.AnyVersion(k.group, k.kind.name)
		if !served || k.name == "" {
			return nil, nil
		}
		return r.cluster.Get(ctx, cluster.Address{Resource: resource, Namespace: k.namespace, Name: k.name})
	})
	return object, r.answered(k, err)
}

// list returns the live objects of a kind in one namespace, or in all.
func (r *reader) list(ctx context.Context, of kind, namespace string) (objects []map[string]any, known bool) {
	if r == nil {
		return nil, false
	}
	k := key{kind: of, namespace: namespace}
	objects, err := r.lists.Get(k, func() ([]map[string]any, error) {
		resource, served := r.api.AnyVersion(of.group, of.name)
		if !served {
			return nil, nil
		}
		return r.cluster.List(ctx, resource, namespace, cluster.Query{})
	})
	return objects, r.answered(k, err)
}

func (r *reader) answered(k key, err error) bool {
	if err != nil && !apierrors.IsForbidden(err) && r.err == nil {
		r.err = fmt.Errorf("cannot read the %s objects that bear on the release: %w", k.kind.name, err)
	}
	return err == nil
}

func liveKey(of kind, object map[string]any) key {
	return key{kind: of, namespace: fieldpath.Get[string](object, "metadata", "namespace"), name: fieldpath.Get[string](object, "metadata", "name")}
}
