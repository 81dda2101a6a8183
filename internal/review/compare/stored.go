package compare

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// addStoredOutcomes compares the deployed revision's manifest and hooks with the new ones.
func (c *Comparison) addStoredOutcomes(result simulate.Result, lastDeployed side.Side) {
	deployed := map[manifest.ID]*manifest.Object{}
	for _, object := range lastDeployed.Objects {
		deployed[object.ID()] = object
	}
	for _, o := range result.Outcomes {
		leftBehind := o.Desired == nil && o.Live.Exists()
		switch {
		case result.Removes:
			if o.Leaves() {
				c.add(o.Stored, nil)
			}
		case isUnrecorded(o):
			c.addApplied(o)
		case o.Part == deploy.InCRDs:
		case result.Old == deploy.OldNotDeployed && !leftBehind:
			// All is new, but for what is left in the cluster and now leaves.
			c.add(nil, o.Desired)
		case lastDeployed.Chart != nil:
			c.addAfterFailure(o, deployed[o.Object().ID()])
		default:
			c.add(o.Stored, o.Desired)
		}
	}
	c.Before, c.After = withoutEqualCopies(c.Before), withoutEqualCopies(c.After)
}

// isUnrecorded reports whether the object is written although no record has it, as a file of crds/ may be on every upgrade.
func isUnrecorded(o simulate.Outcome) bool { return o.Written && o.Write.Original == deploy.NoOriginal }

// addApplied shows such an object.
func (c *Comparison) addApplied(o simulate.Outcome) {
	if o.Merged != nil && o.Live.Exists() {
		c.addLive(o.Desired, o.Merged.Live, o.Merged.After)
	} else {
		c.add(o.Stored, o.Desired)
	}
}

// addAfterFailure is for a release whose last revision failed and left none deployed. What is there is best
// told by the revision that last was.
func (c *Comparison) addAfterFailure(o simulate.Outcome, deployed *manifest.Object) {
	switch {
	case o.Live.Gone():
		c.add(nil, o.Desired)
	case deployed != nil:
		if c.Actions[deployed.ID()] == plan.Adopt {
			delete(c.Actions, deployed.ID())
		}
		c.add(deployed, o.Desired)
	default:
		c.add(o.Stored, o.Desired)
	}
}

// withoutEqualCopies drops each object that repeats the copy before it, as writing it again changes nothing.
func withoutEqualCopies(objects []*manifest.Object) []*manifest.Object {
	previous := map[manifest.ID]*manifest.Object{}
	return slices.DeleteFunc(objects, func(object *manifest.Object) bool {
		earlier := previous[object.ID()]
		previous[object.ID()] = object
		return earlier != nil && object.Name != "" && manifest.Format(earlier.Fields()) == manifest.Format(object.Fields())
	})
}

// addCRDsFolder compares crds/ with the stored chart's, or, as Helm does not store a subchart's, with the cluster.
func (c *Comparison) addCRDsFolder(result simulate.Result) {
	stored := result.From.CRDs
	for _, o := range result.Outcomes {
		if o.Part != deploy.InCRDs || o.Desired == nil || isUnrecorded(o) {
			continue
		}
		i := slices.IndexFunc(stored, func(object *manifest.Object) bool { return object.ID() == o.Desired.ID() })
		_, differs := simulate.FactOf[simulate.Unapplied](&o)
		switch {
		case i >= 0:
			c.add(stored[i], o.Desired)
		case !o.Live.Exists() || result.Name == plan.Install:
			c.add(nil, o.Desired)
		case differs:
			c.addLive(o.Desired, o.Live.Object, merge.Canonical(o.Desired.Fields()))
		}
	}
}
