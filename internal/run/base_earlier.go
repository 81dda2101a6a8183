package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
)

// maxCommitsBack bounds the search for a commit that renders.
const maxCommitsBack = 20

// Earlier reads a batch again, with the parent of this commit as its base and with tools of its own. The batch has no
// Base where history starts.
type Earlier func(context.Context, *checkout.Base) (source.Batch, source.Tools, error)

// snapshot is the base, or a commit before it.
type snapshot struct {
	// planner reads the commit's files.
	planner *Planner
	// units are the commit's. head is the working tree's list beside those, with what has left since as absent.
	units, head source.List
	// err says why it cannot be read.
	err error
}

func (s snapshot) commit() *checkout.Base { return s.planner.tools.Loader.Base() }

// find returns the unit with the identity of this one and its position, or else one that is absent.
func (s snapshot) find(like source.Unit) (source.Unit, int) {
	unit := source.Unit{Target: like.Target, Deployer: like.Deployer}
	if unit.Err = errors.Join(s.err, s.units.Broken[like.Environment]); unit.Err != nil {
		return unit, 0
	}
	if i := slices.IndexFunc(s.units.Units, func(other source.Unit) bool { return other.ID() == like.ID() }); i >= 0 {
		return s.units.Units[i], i
	}
	unit.Absent = true
	return unit, 0
}

// snapshot returns the one that lies so many commits before the base. It reads each once.
func (b *base) snapshot(ctx context.Context, back int) snapshot {
	if back < len(b.history) {
		return b.history[back]
	}
	later := b.history[back-1]
	earlier := snapshot{planner: later.planner, err: fmt.Errorf("none of the %d commits before it renders either", maxCommitsBack)}
	if back <= maxCommitsBack {
		batch, tools, err := b.options.Earlier(ctx, later.commit())
		if earlier.err = blame.OnAccess(err); batch.Base != nil && err == nil {
			tools.Pins = b.planner.tools.Pins
			earlier = snapshot{planner: New(tools), units: *batch.Base, head: batch.Head}
		}
	}
	b.history = append(b.history, earlier)
	return earlier
}

// goBack gives each unit whose own files do not render at the base, and which was so never deployed from there, the
// old side of the commit before. So it does for one that was suspended there, and is resumed. It reports whether there are any.
func (b *base) goBack(ctx context.Context) (bool, error) {
	broken := b.those(func(r *pair) bool {
		return r.planned && (blame.IsOnFiles(r.from.err) || r.resumes() && b.snapshot(ctx, r.back+1).err == nil) && !r.headFails(ctx)
	})
	for _, r := range broken {
		if r.back++; r.back == 1 && r.from.err != nil {
			r.passedOver = b.cause(r)
		}
		earlier := b.snapshot(ctx, r.back)
		unit, position := earlier.find(r.old.Unit)
		r.old, r.oldPosition, r.from = earlier.planner.draft(unit, r.latest().known), position, rendering{}
	}
	for back := 1; back < len(b.history); back++ {
		moved := slices.DeleteFunc(slices.Clone(broken), func(r *pair) bool { return r.back != back })
		if len(moved) == 0 {
			continue
		}
		found := b.addHidden(back, moved)
		completeSide(ctx, b.history[back].units, slices.Concat(moved, found), func(r *pair) (*draft, int) { return r.old, r.oldPosition })
	}
	for _, r := range broken {
		r.planned = !b.sameInputs(ctx, r)
	}
	var err error
	if len(b.head.Units) > len(b.schedule.units) {
		b.schedule, err = b.planner.schedule(b.head.Units, b.schedule.concurrency)
	}
	return len(broken) > 0, err
}

// suspendable is a deployer that can be told to deploy nothing.
type suspendable interface{ IsHeldBack() bool }

func isHeldBack(unit source.Unit) bool {
	deployer, can := unit.Deployer.(suspendable)
	return can && deployer.IsHeldBack()
}

// resumes reports whether the old side was never deployed as it was suspended, and the new one is not.
func (r *pair) resumes() bool {
	return r.wasInstalled() && r.stays() && isHeldBack(r.old.Unit) && !isHeldBack(r.next.Unit)
}

// headFails reports whether the plan is an error whatever the old side is.
func (r *pair) headFails(ctx context.Context) bool {
	if !r.stays() {
		return false
	}
	_, err := r.next.load(ctx)
	return err != nil
}

// addHidden pairs the units of an earlier commit that the head no longer has, and that the commit after it did not show only
// because a list, or an entry that declares them, was broken there. moved are the pairs that have just gone back to it.
func (b *base) addHidden(back int, moved []*pair) (found []*pair) {
	earlier, later := b.history[back], b.history[back-1]
	isPaired := map[source.ID]bool{}
	for _, r := range b.pairs {
		isPaired[r.latest().ID()] = true
	}
	for i, unit := range earlier.units.Units {
		hides := func(r *pair) bool {
			inBrokenList := r.old.Environment == unit.Environment && later.units.Broken[unit.Environment] != nil
			return inBrokenList || r.old.DeclaredBy != nil && earlier.units.Declares(*r.old.DeclaredBy, unit)
		}
		hider := slices.IndexFunc(moved, hides)
		if hider < 0 || isPaired[unit.ID()] || unit.Absent || unit.Unselected {
			continue
		}
		r := &pair{old: earlier.planner.draft(unit, &secrets.Set{}), oldPosition: i, planned: true, back: back, passedOver: moved[hider].passedOver}
		place := len(b.pairs)
		if gone := slices.IndexFunc(earlier.head.Units, func(other source.Unit) bool { return other.ID() == unit.ID() }); gone >= 0 {
			place = len(b.head.Units)
			r.next, r.position = b.planner.draft(earlier.head.Units[gone], r.old.known), place
			b.head.Units = append(slices.Clip(b.head.Units), r.next.Unit)
		}
		b.pairs, found = slices.Insert(b.pairs, place, r), append(found, r)
	}
	return found
}

// cause words the error of a pair's old side.
func (b *base) cause(r *pair) string {
	return shortened(r.old.planner.plain(r.latest().known.Scrubber()(r.from.err.Error())))
}

// failure says why a pair has no old side although it may be deployed, or else is nil.
func (b *base) failure(r *pair) error {
	const cure = "Mend that, or give --base the commit that is deployed."
	switch {
	case r.from.err == nil:
		return nil
	case r.back == 0:
		return fmt.Errorf("cannot tell what the base has deployed: %s\n%s", b.cause(r), cure)
	}
	return fmt.Errorf("the base does not render: %s\nWhat was deployed before it cannot be told: %s\n%s", r.passedOver, b.cause(r), cure)
}

// whenceCompared says what stands in for a base that does not render.
func (b *base) whenceCompared(r *pair) string {
	switch {
	case r.resumes():
		return "It is suspended as far back as was looked, so what has waited since before that is not shown."
	case r.passedOver == "" && !r.wasInstalled():
		return "It has been suspended since it was added, so it is taken as new."
	case r.passedOver == "":
		return fmt.Sprintf("It is suspended at the base, so %.7s, the last commit before that, is taken as deployed.", b.history[r.back].commit().Commit)
	case !r.wasInstalled():
		return "The base does not render, and no commit before it has deployed this, so it is taken as new: " + r.passedOver
	}
	return fmt.Sprintf("The base does not render, so %.7s, the last commit before it that does, is taken as deployed: %s", b.history[r.back].commit().Commit, r.passedOver)
}
