package compare

import (
	"reflect"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// addLiveOutcomes compares the cluster with what it will be.
func (c *Comparison) addLiveOutcomes(result simulate.Result) {
	// Of the copies of one object, the last one counts.
	last := map[manifest.ID]int{}
	for i, o := range result.Outcomes {
		if o.Merged != nil || o.Leaves() {
			last[o.Object().ID()] = i
		}
	}
	for i, o := range result.Outcomes {
		object := o.Object()
		inManifest := object.ID()
		inManifest.Hook = false
		position, sharesName := last[inManifest]
		// The manifest then writes over it, or deletes it.
		givesWay := o.RunsFirst() && sharesName && !result.Outcomes[position].Kept.Stays()
		overwritten := last[object.ID()] != i && object.Name != ""
		belongs := o.Managed() || result.Removes
		leaves := o.Leaves() && belongs
		_, startsNoSync := deploy.Find[deploy.StartsNoSync](o.Notes)
		switch {
		case startsNoSync:
		case leaves && o.Live.Exists():
			c.addLive(object, o.Live.Object, nil)
		case object.Hook.IsTest() || leaves || o.Live.Err != nil:
			// No operation writes a test, and what cannot be read is told by its manifests.
			c.add(c.normalized(o.Stored), c.normalized(o.Desired))
		case o.Merged == nil || overwritten:
		case o.DeletedOnSuccess() && o.Live.Exists() && !sharesName:
			// What an earlier run, or someone else, left under the hook's name goes with it.
			c.addLive(object, o.Live.Object, nil)
		case o.Transient() || givesWay:
			// The cluster keeps no trace of it, yet a changed one must still count, or it would never run.
			c.add(c.normalized(o.Stored), c.normalized(o.Desired))
			c.Transient[object.ID()] = true
		default:
			c.addLive(object, o.Merged.Live, o.Merged.After)
			c.markOwners(o)
		}
	}
}

func (c *Comparison) markOwners(o simulate.Outcome) {
	id := o.Desired.ID()
	before, after := merge.ReleaseOf(o.Live.Object), merge.ReleaseOf(o.Merged.After)
	if c.Actions[id] == plan.Adopt && before != after {
		c.Owners[id] = &plan.Owner{Before: before.String(), After: after.String()}
	}
}

// Drifts compares the stored release, before, with the cluster, after.
func Drifts(drifts []simulate.Drift) Comparison {
	c := newComparison(true)
	for _, drift := range drifts {
		c.addLive(drift.Object, drift.Expected, drift.Live)
	}
	return c.written()
}

// addLive adds an object as the cluster has it and will have it. Either side may be nil.
func (c *Comparison) addLive(object *manifest.Object, before, after map[string]any) {
	before, after = merge.Tidy(before), merge.Tidy(after)
	if reflect.DeepEqual(before, after) && c.Actions[object.ID()] == "" {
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
		live := c.draft(object.With(fields, ""), merge.WithoutAnnotations(shown, quiet...))
		live.APIVersion = fieldpath.Get[string](fields, "apiVersion")
		return live
	}
	if before == nil {
		// A new object reads better as the chart wrote it than with all its defaults.
		c.add(nil, side(after, merge.Placed(object)))
	} else {
		c.add(side(before, before), side(after, after))
	}
}

func (c *Comparison) normalized(object *manifest.Object) *manifest.Object {
	if object == nil {
		return nil
	}
	return c.draft(object.With(object.Fields(), ""), merge.Placed(object))
}

// draft is an object of the comparison's own, and the fields that are to be its text.
type draft struct {
	object *manifest.Object
	shown  map[string]any
}

func (c *Comparison) draft(object *manifest.Object, shown map[string]any) *manifest.Object {
	c.unwritten = append(c.unwritten, draft{object: object, shown: shown})
	return object
}

// written gives the drafts their text, all at once: for large CRDs that takes as long as rendering them.
func (c Comparison) written() Comparison {
	iter.ForEach(c.unwritten, func(d *draft) { d.object.Text = manifest.Format(d.shown) })
	c.unwritten = nil
	return c
}
