package run

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/plan"
)

// differing returns those of the selected pairs whose inputs are not sure to be the same on both sides.
func (b *base) differing(ctx context.Context, pairs []*pair) (found []*pair) {
	differs := iter.Map(pairs, func(r **pair) bool { return !(*r).latest().Unselected && !b.sameInputs(ctx, *r) })
	for i, r := range pairs {
		if differs[i] {
			found = append(found, r)
		}
	}
	return found
}

func (b *base) sameInputs(ctx context.Context, r *pair) bool {
	switch {
	case r.next == nil:
		return false
	case r.next.Absent:
		return !r.wasInstalled()
	case !r.wasInstalled() || b.options.RenderAll:
		return false
	}
	old, oldErr := r.old.inputs(ctx)
	next, err := r.next.inputs(ctx)
	// The unit's own plan tells of an error.
	return oldErr == nil && err == nil && old == next
}

// inputs stands for all that the unit is made from: its source's word, its flags, and the content of its files.
func (d *draft) inputs(ctx context.Context) (string, error) {
	switch {
	case d.Err != nil:
		return "", d.Err
	case d.Fingerprint == "", d.Input.Declared != nil && checkout.IsLacking(d.Input.Declared.Unrenderable):
		return "", load.ErrCannotTell
	case d.Outline:
		chart, err := d.loader().ChartDigest(d.Dir, d.Input)
		return chart + d.Fingerprint, err
	}
	version, err := d.helmVersion(ctx)
	if err != nil {
		return "", err
	}
	digest, err := d.loader().Digest(d.Helm(version), d.Input)
	flags, _ := json.Marshal(d.Flags) // They are plain data.
	return fmt.Sprintf("%q %q %s", digest, d.Fingerprint, d.planner.plain(string(flags))), err
}

// skip returns the plan of a unit that has the same inputs on both sides. old is the base's, and may be nil.
func (d *draft) skip(old *draft, limits []side.Unchecked) preparation {
	a := d.attempt()
	result := a.result(plan.Unchanged)
	result.Release.SameInputs = true
	if declared := d.Input.Declared; declared != nil && declared.Unrenderable != nil && !d.Absent {
		note := check.Unrendered(d.known.Scrubber()(declared.Unrenderable.Error()))
		// The same inputs cannot be rendered on the old side either.
		note.Existing = true
		result = result.with(note)
	}
	for _, doubt := range slices.Concat(limits, d.Doubts) {
		note := check.Doubt(doubt)
		note.Existing = old != nil && slices.Contains(old.Doubts, doubt)
		result = result.with(note)
	}
	return preparation{attempt: a, skipped: &result}
}
