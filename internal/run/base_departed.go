package run

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/review/compare"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// departed returns the pairs that only the base lists. Nothing uninstalls them.
func (b *base) departed() []*pair { return b.pairs[len(b.head.Units):] }

func (b *base) standing() map[int][]simulate.Effects {
	standing := map[int][]simulate.Effects{}
	for _, r := range b.departed() {
		if cluster, isUsed := b.schedule.numbers[b.planner.destinationOf(r.old.Unit)]; isUsed {
			standing[cluster] = append(standing[cluster], simulate.Intended(r.old.Release(), side.Side{}, r.from.side))
		}
	}
	return standing
}

func (b *base) unlisted(ctx context.Context, prepared []preparation) (_ []remark, departed []Result) {
	for _, r := range b.departed() {
		if err := b.failure(r); r.planned && err != nil {
			departed = append(departed, r.old.attempt().failed(err))
		} else if r.planned && r.wasInstalled() {
			result := r.old.attempt().abandoned(r.from.side, b.limits(r))
			if r.old.Alone {
				// It is a case of a chart, and no release that anyone could uninstall.
				result.Release.Findings[0] = check.ChartTakenOut()
			}
			departed = append(departed, result)
		}
	}
	return append(b.renames(), b.schedule.shared(prepared, b.besideArrivals(ctx, prepared))...), departed
}

// abandoned returns the plan for a release whose objects are all left as orphans.
func (a attempt) abandoned(from side.Side, limits []side.Unchecked) Result {
	s := comparing(a.Target, from, side.Side{}, connection{}).scoped(nil)
	comparison := compare.Comparison{Actions: map[manifest.ID]plan.Action{}}
	for _, object := range s.from.Objects {
		if object.Hook == nil {
			comparison.Before, comparison.Actions[object.ID()] = append(comparison.Before, object), plan.Orphan
		}
	}
	// It is a change although nothing is written.
	operation := deploy.Operation{Name: plan.Compare, ChangesRecord: true}
	return a.named(s, review.OfComparison(operation, comparison, check.Abandoned(a.Release(), limits, a.wording(s)), a.Diff))
}

// renames tells each release that is new to the list of the one that it seems to replace.
func (b *base) renames() (remarks []remark) {
	gone, fresh := map[string][]check.Instance{}, map[string][]newcomer{}
	for _, r := range b.pairs {
		unit := r.latest()
		// A deployer that keeps no records installs nothing: it takes over the objects that are there.
		_, keepsRecords := unit.Deployer.Records(unit.Release())
		switch {
		case !r.planned || !keepsRecords:
		case !r.stays() && r.from.side.Chart != nil:
			old := instance(r.old.Target, r.from.side)
			old.Uninstalled = r.next != nil
			gone[unit.Environment] = append(gone[unit.Environment], old)
		// One that the base lists too, under this very name, is only switched on.
		case r.stays() && r.old == nil && r.to.side.Chart != nil:
			fresh[unit.Environment] = append(fresh[unit.Environment], newcomer{instance(unit.Target, r.to.side), r.position})
		}
	}
	for environment, newcomers := range fresh {
		remarks = append(remarks, renames(newcomers, gone[environment])...)
	}
	return remarks
}
