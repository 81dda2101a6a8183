package compare

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// addStoredSteps compares the deployed revision's manifest and hooks with the new ones.
func (c *Comparison) addStoredSteps(prediction simulate.Prediction, lastDeployed side.Side) {
	operation := prediction.Operation
	deployed := map[manifest.ID]*manifest.Object{}
	for _, object := range lastDeployed.Objects {
		deployed[object.ID()] = object
	}
	for _, step := range prediction.Steps {
		leftBehind := step.Desired == nil && step.Live.Exists()
		switch {
		case operation.Removes:
			if step.Leaves() {
				c.add(step.Stored, nil)
			}
		case step.Part == simulate.InCRDs && operation.Deployer != nil && operation.Writes(step):
			c.addApplied(step)
		case step.Part == simulate.InCRDs:
		case operation.StartsFromNothing && !leftBehind:
			// All is new, but for what is left in the cluster and now leaves.
			c.add(nil, step.Desired)
		case lastDeployed.Chart != nil:
			c.addAfterFailure(step, deployed[step.Object().ID()])
		default:
			c.add(step.Stored, step.Desired)
		}
	}
	c.Before, c.After = withoutEqualCopies(c.Before), withoutEqualCopies(c.After)
}

// addApplied shows a file of crds/ that Flux applies, as it does so on every upgrade.
func (c *Comparison) addApplied(step simulate.Step) {
	if step.Outcome != nil && step.Live.Exists() {
		c.addLive(step.Desired, step.Outcome.Live, step.Outcome.After)
	} else {
		c.add(step.Stored, step.Desired)
	}
}

// addAfterFailure is for a release whose last revision failed and left none deployed. What is there is best
// told by the revision that last was.
func (c *Comparison) addAfterFailure(step simulate.Step, deployed *manifest.Object) {
	switch {
	case step.Live.Gone():
		c.add(nil, step.Desired)
	case deployed != nil:
		if c.Actions[deployed.ID()] == plan.Adopt {
			delete(c.Actions, deployed.ID())
		}
		c.add(deployed, step.Desired)
	default:
		c.add(step.Stored, step.Desired)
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
func (c *Comparison) addCRDsFolder(prediction simulate.Prediction, stored []*manifest.Object) {
	for _, step := range prediction.Steps {
		shown := prediction.Operation.Deployer != nil && prediction.Operation.Writes(step)
		if step.Part != simulate.InCRDs || shown {
			continue
		}
		i := slices.IndexFunc(stored, func(object *manifest.Object) bool { return object.ID() == step.Desired.ID() })
		switch {
		case i >= 0:
			c.add(stored[i], step.Desired)
		case !step.Live.Exists() || prediction.Operation.Name == plan.Install:
			c.add(nil, step.Desired)
		case step.Folder != simulate.FolderAgrees:
			c.addLive(step.Desired, step.Live.Object, merge.Canonical(step.Desired.Fields()))
		}
	}
}
