package expect

import (
	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// render is the objects of one render, to be looked up.
type render struct {
	named map[identity]*manifest.Object
	// alike holds the objects of each template and kind in their order, and place the position of each among those.
	alike map[origin][]*manifest.Object
	place map[*manifest.Object]int
}

type (
	identity struct{ kind, namespace, name string }
	origin   struct{ template, kind string }
)

func identityOf(object plan.Object) identity {
	return identity{object.Kind, object.Namespace, object.Name}
}

func renderOf(objects []*manifest.Object) render {
	r := render{named: map[identity]*manifest.Object{}, alike: map[origin][]*manifest.Object{}, place: map[*manifest.Object]int{}}
	for _, object := range objects {
		if id := identityOf(diff.Name(object)); r.named[id] == nil {
			r.named[id] = object
		}
		from := origin{object.Source, object.Kind}
		r.place[object], r.alike[from] = len(r.alike[from]), append(r.alike[from], object)
	}
	return r
}

// find returns the first object of this name, or nil.
func (r render) find(name plan.Object) *manifest.Object { return r.named[identityOf(name)] }

// counterpart finds one of its objects in another render: by its name, or else by its place among those of its template and kind.
func (r render) counterpart(object *manifest.Object, other render) *manifest.Object {
	if named := other.find(diff.Name(object)); named != nil {
		return named
	}
	if from := (origin{object.Source, object.Kind}); len(r.alike[from]) == len(other.alike[from]) {
		return other.alike[from][r.place[object]]
	}
	return nil
}
