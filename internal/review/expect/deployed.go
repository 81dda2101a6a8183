package expect

import (
	"cmp"
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// isDeployed reports whether the reviewed plan has been carried out, and the run would leave it so. That lets a job run
// again. It holds the run's render against the plan, as no changes alone could also mean that the edit was taken back.
func (c *comparison) isDeployed(ctx context.Context, now plan.Binding) bool {
	was, is := c.reviewed, c.run.Release
	followsInstall := was.Operation == plan.Install && is.Operation == plan.Upgrade
	deploys := was.Operation != plan.Compare || was.RollbackTo > 0
	hasMovedOn := sideOf(is.From).Revision > sideOf(was.From).Revision || is.Operation == plan.Uninstall
	if !deploys || !hasMovedOn || operationOf(was) != operationOf(is) && !followsInstall {
		return false
	}
	reviewed := byObject(was.Changes)
	for id, change := range byObject(c.run.Changes()) {
		if !c.recurs(id, reviewed[id], change) {
			return false
		}
	}
	inputs := *c
	inputs.differences = nil
	inputs.flags(now)
	inputs.chart(now)
	inputs.values(ctx, now)
	c.unbound = inputs.unbound
	return len(inputs.differences) == 0 && !slices.ContainsFunc(was.Changes, func(change plan.Change) bool { return !c.rendersAsReviewed(change) })
}

// recurs reports whether every deploy makes a change, and the reviewed one did.
func (c *comparison) recurs(id string, was, is plan.Change) bool {
	switch {
	case is.Hook && is.Action == plan.Add:
		// A hook that is not kept, or whose name is drawn, is new each time.
		return was.Action == plan.Add && c.change(id, is.Object, was, is) == "" || c.drawsName(is)
	case is.Hook && is.Action == plan.Remove:
		return slices.ContainsFunc(c.run.Changes(), func(other plan.Change) bool { return other.Kind == is.Kind && c.drawsName(other) })
	case is.Action != plan.Update:
		return false
	}
	random, reviewed, leaves := c.excuses.random(is.Object), deltaOf(was), leavesOf(is.After)
	for path := range deltaOf(is) {
		// A password that the reviewed plan has made is not to be drawn anew.
		wasRedrawn := was.Action == plan.Update && (reviewed[path] != edit{} || isPartial(was)) || c.warnedOfChance(is.Object)
		if random[leaves[path].named] == nil || !wasRedrawn {
			return false
		}
	}
	return true
}

func (c *comparison) drawsName(change plan.Change) bool {
	return change.Hook && change.Action == plan.Add && c.excuses.random(change.Object)["metadata.name"] != nil
}

// rendersAsReviewed reports whether the run has an object as a reviewed change leaves it.
func (c *comparison) rendersAsReviewed(change plan.Change) bool {
	object := cmp.Or(c.excuses.now.find(change.Object), c.excuses.crds.find(change.Object))
	switch {
	case change.Action == plan.Remove || change.Action == plan.Orphan:
		return object == nil
	case object == nil:
		return change.Hook
	}
	before, want := byName(change.Before), byName(change.After)
	have, asServed := byName(object.Fields()), byName(merge.Canonical(object.Fields()))
	_, ignored := c.excuses.ignored(change.Object, object.Fields())
	for _, path := range fieldpath.KeysOfBoth(want, have) {
		fits := func(text string) bool { return c.fit(want[path], text, isPartial(change)) }
		// A live object has more fields than its manifest, and may lack those that the server drops.
		onOneSide := have[path] == "" || want[path] == "" && before[path] == ""
		switch {
		case want[path] == have[path], ignored[path], onOneSide && c.run.Flags.ThreeWay && !c.binding.Base:
		case fits(have[path]), fits(asServed[path]):
			c.unbound = c.unbound || c.key == ""
		case c.excuses.random(change.Object)[path] == nil:
			return false
		}
	}
	return true
}
