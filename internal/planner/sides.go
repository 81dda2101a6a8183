package planner

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// sides are the two sets of objects that a command compares, and what only the command knows of them.
type sides struct {
	before, after []*manifest.Object
	// live says that the objects came from the cluster, and are in normal form.
	live      bool
	actions   map[manifest.ID]plan.Action
	owners    map[manifest.ID]*plan.Owner
	transient map[manifest.ID]bool
}

func newSides(live bool) sides {
	return sides{live: live, actions: map[manifest.ID]plan.Action{}, owners: map[manifest.ID]*plan.Owner{}, transient: map[manifest.ID]bool{}}
}

func (s *sides) add(before, after *manifest.Object) {
	if before != nil {
		s.before = append(s.before, before)
	}
	if after != nil {
		s.after = append(s.after, after)
	}
}

// addLive adds an object as the cluster has it and will have it. Either side may be nil.
func (s *sides) addLive(object *manifest.Object, before, after map[string]any) {
	before, after = merge.Tidy(before), merge.Tidy(after)
	if reflect.DeepEqual(before, after) && s.actions[object.ID()] == "" {
		return
	}
	// As in helm-diff, the text leaves out annotations that every object has, unless they change.
	quiet := slices.DeleteFunc([]string{merge.NameAnnotation, merge.NamespaceAnnotation, "deployment.kubernetes.io/revision"}, func(key string) bool {
		return before != nil && after != nil && merge.Annotation(before, key) != merge.Annotation(after, key)
	})
	side := func(fields, shown map[string]any) *manifest.Object {
		if fields == nil {
			return nil
		}
		live := object.With(fields, manifest.Format(merge.WithoutAnnotations(shown, quiet...)))
		live.APIVersion = fieldpath.Get[string](fields, "apiVersion")
		return live
	}
	if before == nil {
		// A new object reads better as the chart wrote it than with all its defaults.
		s.add(nil, side(after, merge.Placed(object)))
	} else {
		s.add(side(before, before), side(after, after))
	}
}

// trim drops the line end that normal form has, as helm-diff prints it only under --normalize-manifests.
func (s *sides) trim() {
	for _, side := range [][]*manifest.Object{s.before, s.after} {
		for i, object := range side {
			trimmed := *object
			trimmed.Text, side[i] = strings.TrimSuffix(object.Text, "\n"), &trimmed
		}
	}
}

func (s *sides) annotate(changes []plan.Change) {
	passing := map[plan.Object]bool{}
	for i := range changes {
		change := &changes[i]
		change.Owner, change.Transient = s.owners[idOf(*change)], s.transient[idOf(*change)]
		passing[change.Object] = passing[change.Object] || change.Transient
	}
	// A hook that does not stay takes no object's place.
	for i, change := range changes {
		if change.RenamedTo != nil && passing[*change.RenamedTo] {
			changes[i].RenamedTo = nil
		}
	}
}

func idOf(change plan.Change) manifest.ID {
	group := schema.FromAPIVersionAndKind(change.APIVersion, "").Group
	return manifest.ID{Group: group, Kind: change.Kind, Namespace: change.Namespace, Name: change.Name, Hook: change.Hook}
}
