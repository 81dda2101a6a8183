// Package compare sets the objects of a prediction before and after beside each other. It leaves nothing
// out and hides nothing: ignoring, redacting and masking come later.
package compare

import (
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Comparison is two sets of objects, and what their text does not tell.
type Comparison struct {
	Before, After []*manifest.Object
	// Live says that the objects came from the cluster, and are in normal form.
	Live bool
	// Actions marks adoptions and orphans, Owners a change of release, and Transient the hooks that do not stay.
	Actions   map[manifest.ID]plan.Action
	Owners    map[manifest.ID]*plan.Owner
	Transient map[manifest.ID]bool

	unwritten []draft
}

func newComparison(live bool) Comparison {
	return Comparison{Live: live, Actions: map[manifest.ID]plan.Action{}, Owners: map[manifest.ID]*plan.Owner{}, Transient: map[manifest.ID]bool{}}
}

// Of compares the manifests, or with --three-way-merge the cluster with what it will be. lastDeployed is
// the side to show where that is not the one which Helm starts from.
func Of(prediction simulate.Prediction, from, lastDeployed side.Side) Comparison {
	flags := prediction.Operation.Flags
	c := newComparison(flags.ThreeWay && flags.DryRun != simulate.DryRunClient)
	c.markActions(prediction)
	if c.Live {
		c.addLiveSteps(prediction)
	} else {
		c.addStoredSteps(prediction, lastDeployed)
	}
	// A three-way comparison has already shown the crds/ that Helm applies.
	shown := c.Live && prediction.Operation.Name == plan.Install
	if flags.IncludeCRDs && !shown {
		c.addCRDsFolder(prediction, from.CRDs)
	}
	return c.written()
}

func (c *Comparison) add(before, after *manifest.Object) {
	if before != nil {
		c.Before = append(c.Before, before)
	}
	if after != nil {
		c.After = append(c.After, after)
	}
}

func (c *Comparison) markActions(prediction simulate.Prediction) {
	for _, step := range prediction.Steps {
		id := step.Object().ID()
		if step.Leaves() && step.Stays != "" {
			c.Actions[id] = plan.Orphan
		}
		// An object whose apiVersion changes is adopted only in Helm's books.
		stillOwn := step.Stored != nil && (prediction.Operation.Release.Owns(step.Live.Object) || prediction.Operation.Syncs())
		if step.Adopted && !stillOwn && !prediction.Operation.LeavesUnmarked(step.Desired) {
			c.Actions[id] = plan.Adopt
		}
	}
}
