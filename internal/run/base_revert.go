package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/plan"
)

// maxCommitsReverted bounds the search for the commit that a pull request goes back to.
const maxCommitsReverted = 3

// excusingReverts returns the results with a warning in the place of each immutable field that goes back to what an
// earlier commit had. The change that it reverts was refused for the same field, unless someone deleted the object.
func (b *base) excusingReverts(ctx context.Context, results []Result) []Result {
	isImmutable := func(f plan.Finding) bool { return f.Code == plan.ImmutableField && f.Severity == plan.Blocker }
	results = slices.Clone(results)
	for i := range results {
		release := &results[i].Release
		if !slices.ContainsFunc(release.Findings, isImmutable) {
			continue
		}
		commit := b.revertedTo(ctx, b.pairs[i])
		if commit == "" {
			continue
		}
		release.Findings, release.Status = slices.Clone(release.Findings), plan.Changed
		for j, finding := range release.Findings {
			if isImmutable(finding) {
				finding.Severity, finding.Fatal, finding.Fix = plan.Warning, false, "# To be sure, plan against the cluster."
				finding.Message = fmt.Sprintf("It goes back to %.7s in a field that cannot change. That passes if the change since then has failed, "+
					"and is refused if the object was made anew for it.", commit)
				release.Findings[j] = finding
			} else if finding.Severity == plan.Blocker {
				release.Status = plan.Blocked
			}
		}
		slices.SortStableFunc(release.Findings, func(a, b plan.Finding) int { return rank(a.Severity) - rank(b.Severity) })
	}
	return results
}

func rank(severity plan.Severity) int {
	return slices.Index([]plan.Severity{plan.Blocker, plan.Warning, plan.Note}, severity)
}

// revertedTo returns a commit before the base at which the unit had the inputs that it has at the head, or nothing.
func (b *base) revertedTo(ctx context.Context, r *pair) string {
	// A unit that is alone stands for a fresh install of the base, which no failure has held back.
	if !r.stays() || !r.wasInstalled() || r.next.Alone {
		return ""
	}
	inputs, err := r.next.inputs(ctx)
	for back := r.back + 1; err == nil && back <= r.back+maxCommitsReverted; back++ {
		earlier := b.snapshot(ctx, back)
		unit, position := earlier.find(r.old.Unit)
		if unit.Err != nil || unit.Absent {
			break
		}
		old := &pair{old: earlier.planner.draft(unit, r.next.known), oldPosition: position}
		completeSide(ctx, earlier.units, []*pair{old}, func(r *pair) (*draft, int) { return r.old, r.oldPosition })
		if had, err := old.old.inputs(ctx); err == nil && had == inputs {
			return earlier.commit().Commit
		}
	}
	return ""
}
