package run

import (
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/review/impact"
)

// WithImpact gives the results of one plan their impact. Their findings must be marked as accepted already.
func WithImpact(results []Result) []Result {
	subjects := make([]impact.Subject, len(results))
	for i, result := range results {
		subjects[i] = result.subject()
	}
	results = slices.Clone(results)
	for i, verdict := range impact.Of(subjects) {
		release := &results[i].Release
		release.Impact, release.ImpactReason = verdict.Impact, verdict.Reason
		if known := results[i].Secrets; known != nil && verdict.Reason != "" {
			release.ImpactReason = known.Scrubber()(verdict.Reason)
		}
	}
	return results
}

func (r Result) subject() impact.Subject {
	c := r.compared
	if c == nil {
		return impact.Subject{Release: r.Release}
	}
	return impact.Subject{
		Release: r.Release, Changes: c.review.Unignored, From: c.sides.from, To: c.sides.to,
		ChangesRecord: c.review.Operation.ChangesRecord, SideEffect: r.sideEffect(), DeployedOtherwise: r.deployedOtherwise,
	}
}

// withSideEffect is a procedure that may do more than its script has.
type withSideEffect interface{ SideEffect() string }

// sideEffect says what a deploy does that no change shows, or nothing.
func (r Result) sideEffect() string {
	c := r.compared
	if procedure, may := c.sides.procedure.(withSideEffect); may && procedure.SideEffect() != "" {
		return procedure.SideEffect()
	}
	if objects := r.effects.MadeAnew(); len(objects) > 0 {
		return diff.Name(objects[0]).String() + " is deleted and made anew"
	}
	// In a helmfile's diffArgs the flag hides hooks that the deploy runs.
	if c.flags.NoHooks {
		return "its hooks are left out of the plan, and may run"
	}
	return ""
}

// deployedOtherwise reports whether the pull request changes how Helm is run for a unit. An object that declares a unit
// has that in its own fields, whose changes are in the plan.
func (r *pair) deployedOtherwise() bool {
	if !r.wasInstalled() || !r.stays() || r.next.DeclaredBy != nil {
		return false
	}
	old, next := r.old.Flags, r.next.Flags
	old.Checks, next.Checks = deploy.Checks{}, deploy.Checks{}
	return !reflect.DeepEqual(old, next) || !reflect.DeepEqual(r.old.Deployer, r.next.Deployer)
}
