package run

import (
	"context"
	"slices"
	"time"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/review/why"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
	"github.com/helm-diff2/helm-diff2/plan"
)

// explained adds to a release why it changes, if the report shows that. It never fails, as the format of a report
// must not change the verdict.
func (a attempt) explained(ctx context.Context, s sides, release plan.Release) plan.Release {
	if !a.Explain {
		return release
	}
	release.Why = why.Inputs(s.from, s.to)
	if len(a.Diff.Mask) > 0 {
		release.Why = secrets.ShownDefaults(release)
	}
	// Stored revisions cannot be rendered again.
	if s.to.Rendering == nil || len(release.Why.Values) == 0 || len(release.Changes) == 0 {
		return release
	}
	if len(release.Why.Defaults) == 0 && why.SameChart(s.from, s.to) {
		return release
	}
	causes, err := deadline.Within(ctx, halfOfTimeLeft(ctx), why.Experiment{From: s.from, To: s.to, Rules: a.Diff}.Run)
	release.Why.CausesUnknown = err != nil
	release.Changes = slices.Clone(release.Changes)
	for i, change := range release.Changes {
		release.Changes[i].Cause = causes.Of(change)
	}
	return release
}

// halfOfTimeLeft is 0, which sets no bound, if the plan has none.
func halfOfTimeLeft(ctx context.Context) time.Duration {
	end, bounded := ctx.Deadline()
	if !bounded {
		return 0
	}
	return max(time.Until(end)/2, time.Nanosecond)
}
