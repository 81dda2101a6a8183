// Package compare sets the objects of a simulation before and after beside each other. It leaves nothing
// out and hides nothing: ignoring, redacting and masking come later.
package compare

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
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
func Of(result simulate.Result, lastDeployed side.Side) Comparison {
	result.Outcomes = slices.DeleteFunc(slices.Clone(result.Outcomes), func(o simulate.Outcome) bool { return o.Part == deploy.InHousekeeping })
	c := newComparison(result.Checks.ThreeWay)
	c.markActions(result)
	if c.Live {
		c.addLiveOutcomes(result)
	} else {
		c.addStoredOutcomes(result, lastDeployed)
	}
	c.addLeftovers(result.Leftovers)
	// A three-way comparison has already shown the crds/ that Helm applies.
	shown := c.Live && result.Name == plan.Install
	if result.Checks.IncludeCRDs && !shown {
		c.addCRDsFolder(result)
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

func (c *Comparison) markActions(result simulate.Result) {
	for _, o := range result.Outcomes {
		id := o.Object().ID()
		if o.Leaves() && o.Kept.Stays() {
			c.Actions[id] = plan.Orphan
		}
		// An object whose apiVersion changes is adopted only in Helm's books.
		stillOwn := o.Stored != nil && (o.Owner.Owns(o.Live.Object) || result.KeepsNoRecord)
		marked := len(o.Marks.Labels)+len(o.Marks.Annotations) > 0
		if o.Adopted && !stillOwn && marked {
			c.Actions[id] = plan.Adopt
		}
	}
}

func (c *Comparison) addLeftovers(leftovers []simulate.Leftover) {
	for _, left := range leftovers {
		if !left.Live.Exists() {
			continue
		}
		if c.Actions[left.Object.ID()] = plan.Orphan; c.Live {
			c.addLive(left.Object, left.Live.Object, nil)
		} else {
			c.add(left.Object, nil)
		}
	}
}
