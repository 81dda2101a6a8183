package simulate

import (
	"context"
	"maps"

	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Skipped returns the objects of the releases that a batch has not rendered and that may be in a namespace, or in any. With
// dependents, only those count that need the release. It also names those that fail to render.
type Skipped func(ctx context.Context, namespace string, dependents bool) ([]*manifest.Object, []merge.Release)

// outside is what stands around a release, for the model of what it serves: the live objects, under what the batch makes of them.
type outside struct {
	ctx context.Context
	view
	unrendered []merge.Release
}

func (o *outside) List(of serving.Kind, namespace string, reach serving.Reach) ([]serving.Change, serving.Answer) {
	var changes []serving.Change
	positions := map[key]int{}
	stands := func(object *manifest.Object) {
		if _, known := positions[keyOf(object)]; !known {
			positions[keyOf(object)], changes = len(changes), append(changes, serving.Change{Before: object, After: object})
		}
	}
	k, answer := kind{of.Group, of.Kind}, serving.NotAsked
	if reach >= serving.InCluster {
		var live []*manifest.Object
		live, answer = o.live(k, namespace)
		for _, object := range live {
			stands(object)
		}
	}
	var in topic = k
	if namespace != "" {
		in = kindIn{k, namespace}
	}
	for _, e := range o.around.Batch.all(in) {
		switch i, known := positions[keyOf(e.written)]; {
		case !e.changes():
			stands(e.written)
		case !known:
			positions[keyOf(e.written)], changes = len(changes), append(changes, serving.Change{Before: e.before, After: e.after})
		case e.deletes() && changes[i].Before == nil:
			// It moves from one release to another.
			changes[i].Before = e.before
		default:
			changes[i] = serving.Change{Before: e.before, After: e.after}
		}
	}
	if o.around.Skipped != nil && (reach == serving.InDependents || reach == serving.Everywhere) {
		objects, unrendered := o.around.Skipped(o.ctx, namespace, reach == serving.InDependents)
		o.unrendered = append(o.unrendered, unrendered...)
		for _, object := range objects {
			if keyOf(object).kind == k && object.Hook == nil && (namespace == "" || object.Namespace == namespace) {
				stands(object)
			}
		}
	}
	return changes, answer
}

func (o *outside) live(of kind, namespace string) (objects []*manifest.Object, _ serving.Answer) {
	if o.cluster.depth() != rulesRead {
		return nil, serving.NotAsked
	}
	items, answer := o.neighbours.list(o.ctx, of, namespace)
	if answer != answered {
		return nil, serving.Refused
	}
	resource, _ := o.cluster.served(of)
	for _, item := range items {
		// The items of a list do not tell their kind.
		item, at := maps.Clone(item), liveKey(of, item)
		object := &manifest.Object{APIVersion: resource.GroupVersion().String(), Kind: of.name, Namespace: at.namespace, Name: at.name}
		item["apiVersion"], item["kind"] = object.APIVersion, object.Kind
		objects = append(objects, object.With(item, ""))
	}
	return objects, serving.Complete
}

func (o *outside) Get(of serving.Kind, namespace, name string) map[string]any {
	object, _ := o.get(o.ctx, key{kind{of.Group, of.Kind}, namespace, name})
	return object
}
