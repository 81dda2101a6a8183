package side

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/sourcegraph/conc/panics"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// laterRender gives what a chart renders on a later day.
type laterRender func() (*helm.Rendered, error)

func (r renderer) laterRender(ctx context.Context, lookups *cluster.Lookups) laterRender {
	return sync.OnceValues(func() (*helm.Rendered, error) { return r.later().render(ctx, lookups) })
}

// withLater returns the renderer for a first render, and the later one that unstable needs. Making keys takes most of the
// time of both, so the later one starts beside the first as soon as that makes a key.
func (r renderer) withLater(ctx context.Context, lookups *cluster.Lookups, isNeeded bool) (first renderer, later laterRender) {
	first, later = r, r.laterRender(ctx, lookups)
	if isNeeded && r.request.PostRenderer == "" {
		first.request.MakesKey = sync.OnceFunc(func() {
			// After a miss, unstable asks for a render with other lookups.
			if !lookups.Missed() || r.neverFinds {
				// Whoever needs the render gets its error, or its panic.
				go panics.Try(func() { _, _ = later() })
			}
		})
	}
	return first, later
}

// unstable returns the positions of the objects that every upgrade will change.
func (r renderer) unstable(ctx context.Context, lookups *cluster.Lookups, objects []*manifest.Object, render laterRender) ([]int, error) {
	settled := objects
	if lookups.Missed() && !r.neverFinds {
		// A chart that keeps a generated value with lookup settles once its objects exist, so the two
		// renders to compare are those of the upgrades after this one.
		found := lookups.Assuming(r.deployed(objects))
		// A chart may refuse to render over its own objects, or want fields that only the server fills in.
		if again, err := r.renderAgain(ctx, found, objects); err == nil {
			render, settled = r.laterRender(ctx, found), again
		}
	}
	rendered, err := render()
	if err != nil {
		return nil, err
	}
	later, err := r.objects(rendered, settled)
	if err != nil {
		return nil, err
	}
	// Objects are told by their template and kind too, as a name may itself be random.
	texts, changing := map[string]bool{}, map[origin]bool{}
	for _, object := range later {
		texts[object.Text] = true
	}
	named := map[manifest.ID]*manifest.Object{}
	for _, object := range settled {
		named[object.ID()] = object
		if !texts[object.Text] {
			changing[originOf(object)] = true
		}
	}
	var positions []int
	for i, object := range objects {
		counterpart := cmp.Or(named[object.ID()], object)
		if changing[originOf(object)] && !texts[counterpart.Text] {
			positions = append(positions, i)
		}
	}
	return positions, nil
}

// settled renders the chart over its own objects. A value that is kept is often quoted otherwise than when it was
// generated, which changes a checksum once. If other objects come of it, that is for the plan to show.
func (r renderer) settled(ctx context.Context, lookups *cluster.Lookups, objects []*manifest.Object) (_ []*manifest.Object, settles bool) {
	if !lookups.Missed() {
		return nil, false
	}
	again, err := r.renderAgain(ctx, lookups.Assuming(r.deployed(objects)), objects)
	return again, err == nil && slices.EqualFunc(objects, again, func(a, b *manifest.Object) bool { return a.ID() == b.ID() })
}

func (r renderer) renderAgain(ctx context.Context, lookups *cluster.Lookups, alike []*manifest.Object) ([]*manifest.Object, error) {
	rendered, err := r.render(ctx, lookups)
	if err != nil {
		return nil, err
	}
	return r.objects(rendered, alike)
}

type origin struct{ template, kind string }

func originOf(object *manifest.Object) origin { return origin{object.Source, object.Kind} }

// deployed returns the objects as lookup will find them.
func (r renderer) deployed(objects []*manifest.Object) []cluster.Assumed {
	assumed := make([]cluster.Assumed, len(objects))
	for i, object := range objects {
		guessed, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(object.APIVersion, object.Kind))
		resource := cluster.Resource{GroupVersionResource: guessed, Namespaced: object.Namespace != ""}
		if r.env.API != nil {
			if served, found := r.env.API.Resource(object.APIVersion, object.Kind); found {
				resource = served
			}
		}
		assumed[i] = cluster.Assumed{
			At:     cluster.Address{Resource: resource, Namespace: object.Namespace, Name: object.Name},
			Kind:   object.Kind,
			Fields: func() map[string]any { return secrets.AsServed(object.Fields()) },
		}
	}
	return assumed
}
