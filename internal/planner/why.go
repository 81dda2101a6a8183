package planner

import (
	"context"
	"slices"
	"time"

	"github.com/helm-diff2/helm-diff2/internal/deadline"
	"github.com/helm-diff2/helm-diff2/internal/secrets"
	"github.com/helm-diff2/helm-diff2/internal/why"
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
	sameChart := s.from.Rendering != nil && s.to.Rendering != nil && s.from.Rendering.Chart == s.to.Rendering.Chart
	if sameChart || len(release.Why.Values) == 0 || len(release.Changes) == 0 {
		return release
	}
	// Stored revisions cannot be rendered again.
	if s.to.Rendering == nil {
		return release
	}
	causes, err := deadline.Within(ctx, halfOfTimeLeft(ctx), why.Experiment{From: s.from, To: s.to, Rules: a.Diff}.Run)
	newVersion := s.from.Chart.Version != s.to.Chart.Version || s.from.Chart.Name != s.to.Chart.Name
	release.Why.CausesUnknown = err != nil && newVersion
	// A chart in a folder can change and keep its version.
	chartChanges := newVersion || slices.ContainsFunc(release.Changes, func(c plan.Change) bool {
		return causes.Of(c) == plan.ByChart || causes.Of(c) == plan.ByBoth
	})
	if chartChanges {
		release.Changes = slices.Clone(release.Changes)
		for i, change := range release.Changes {
			release.Changes[i].Cause = causes.Of(change)
		}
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
