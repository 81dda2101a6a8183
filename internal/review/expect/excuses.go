package expect

import (
	"context"
	"slices"
	"sync"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// excuses tells the differences that do not count: those that are ignored, and random and clock values.
// It renders the chart again only once it is asked.
type excuses struct {
	run Run
	// now is the run's own render, and crds its chart's crds/.
	now, crds render
	later     func() []render
}

func newExcuses(ctx context.Context, run Run) excuses {
	return excuses{run: run, now: renderOf(run.To.Objects), crds: renderOf(run.To.CRDs), later: sync.OnceValue(func() (renders []render) {
		// One more render may draw the same number by chance.
		const tries = 3
		rendering := run.To.Rendering
		if rendering == nil || rendering.Later == nil {
			return nil
		}
		for range tries {
			// A render that fails excuses nothing.
			if objects, err := rendering.Later(ctx); err == nil {
				renders = append(renders, renderOf(objects))
			}
		}
		return renders
	})}
}

// random returns the fields of an object that differ between renders, by their named paths, each with its text now and then those of the later renders.
func (e excuses) random(name plan.Object) map[string][]string {
	object, fields := e.now.find(name), map[string][]string{}
	if object == nil {
		return nil
	}
	for _, later := range e.later() {
		if other := e.now.counterpart(object, later); other != nil {
			for path, texts := range differing(object, other) {
				if fields[path] == nil {
					fields[path] = texts[:1:1]
				}
				fields[path] = append(fields[path], texts[1])
			}
		}
	}
	return fields
}

func differing(a, b *manifest.Object) map[string][]string {
	if a.Text == b.Text {
		return nil
	}
	ours, theirs, fields := byName(a.Fields()), byName(b.Fields()), map[string][]string{}
	for _, path := range fieldpath.KeysOfBoth(ours, theirs) {
		if ours[path] != theirs[path] {
			fields[path] = []string{ours[path], theirs[path]}
		}
	}
	return fields
}

func byName(fields map[string]any) map[string]string {
	texts := map[string]string{}
	for _, l := range leavesOf(fields) {
		texts[l.named] = l.text
	}
	return texts
}

// ignored reports whether the rules take out a whole object, or else which of its fields they select, by their named paths.
func (e excuses) ignored(name plan.Object, fields map[string]any) (whole bool, paths map[string]bool) {
	if len(e.run.Ignore) == 0 {
		return false, nil
	}
	object := (&manifest.Object{APIVersion: name.APIVersion, Kind: name.Kind, Name: name.Name}).With(fields, "")
	// As masks, the rules mark what they select and leave all in its place.
	marked := diff.Objects(nil, []*manifest.Object{object}, diff.Options{Secrets: diff.Show, Ignore: e.run.Ignore, Mask: e.run.Ignore}).Changes
	if len(marked) == 0 {
		return true, nil
	}
	paths = map[string]bool{}
	after := leavesOf(marked[0].After)
	for path, l := range leavesOf(fields) {
		paths[l.named] = after[path].text != l.text
	}
	return false, paths
}

// onlyFeedsIgnored reports whether another value for a key changes something, and only what is ignored, as a build's number may.
func (e excuses) onlyFeedsIgnored(ctx context.Context, s setting) bool {
	if len(e.run.Ignore) == 0 || e.run.To.Rendering == nil {
		return false
	}
	values, _ := fieldpath.Rewrite(e.run.To.Values, nil, func(path fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
		if slices.Equal(path, s.path) {
			return another(value), fieldpath.Replace
		}
		return nil, fieldpath.Descend
	})
	objects, err := e.run.To.Rendering.WithValues(ctx, values)
	if err != nil || len(objects) != len(e.run.To.Objects) {
		return false
	}
	feeds, changed := false, renderOf(objects)
	for _, object := range e.run.To.Objects {
		other := e.now.counterpart(object, changed)
		if other == nil {
			return false
		}
		name := diff.Name(object)
		whole, ignored := e.ignored(name, object.Fields())
		random := e.random(name)
		for path := range differing(object, other) {
			switch {
			case random[path] != nil:
			case whole || ignored[path]:
				feeds = true
			default:
				return false
			}
		}
	}
	return feeds
}

func another(value any) any {
	switch typed := value.(type) {
	case string:
		return typed + "0"
	case int64:
		return typed + 1
	case float64:
		return typed + 1
	}
	return value
}
