// Package review turns the outcomes of a script into what a reviewer reads: changes, findings and a verdict.
package review

import (
	"context"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/review/compare"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Review is one release's part of a plan, but for its name.
type Review struct {
	Operation deploy.Operation
	Status    plan.Status
	Findings  []plan.Finding
	Hooks     []plan.Hook
	Rollouts  []plan.Rollout
	// Result holds the changes, as the user's rules let them be shown.
	diff.Result
	// Unhidden returns the changes with nothing redacted, masked or paired as a rename.
	Unhidden func() []plan.Change
	// Unignored is Unhidden with the differences too that the user's rules ignore.
	Unignored func() []plan.Change
}

// Options say how to review.
type Options struct {
	// Rules are the user's, for the changes, and Wording is for the findings.
	Rules   diff.Options
	Wording check.Wording
	// LastDeployed is the side to show where that is not the one which the deployer starts from.
	LastDeployed side.Side
	// Revision, if it has a chart, is the side that the user wants the changes from. The findings stay those of the real deploy.
	Revision side.Side
	// ForAnyCluster shows the changes too that hang on what the cluster, which is not known, tells a chart.
	ForAnyCluster bool
}

// Of reviews a simulation.
func Of(ctx context.Context, simulated simulate.Result, options Options) (Review, error) {
	findings, err := check.Run(ctx, simulated, options.Wording)
	if err != nil {
		return Review{}, err
	}
	var conditionals []compare.Conditional
	if options.ForAnyCluster {
		conditionals = compare.Conditionals(ctx, simulated)
	}
	comparison := compare.Of(simulated, options.LastDeployed).With(conditionals)
	if options.Revision.Chart != nil && !comparison.Live {
		comparison = compare.Since(options.Revision, simulated)
	}
	review := OfComparison(simulated.Operation, comparison, findings, options.Rules)
	review.Hooks, review.Rollouts = simulated.Hooks(), rollouts(simulated.Service.Rollouts)
	for _, conditional := range conditionals {
		// The user's rules may have left nothing of the change.
		object := conditional.Object()
		if slices.ContainsFunc(review.Changes, func(change plan.Change) bool { return change.Object == diff.Name(object) }) {
			review.Findings = append(review.Findings, check.Conditional(object, conditional.Cluster, conditional.Unless, simulated.Kubernetes))
		}
	}
	// A render that was cut short has been passed over.
	return review, ctx.Err()
}

// OfComparison applies the user's rules to a comparison, redacts it, and gives the verdict. No finding depends on those rules.
func OfComparison(operation deploy.Operation, comparison compare.Comparison, findings []plan.Finding, rules diff.Options) Review {
	before, after := comparison.Before, comparison.After
	if comparison.Live && !rules.Normalize {
		before, after = withoutLineEnds(before), withoutLineEnds(after)
	}
	// Live objects are in normal form already.
	rules.Actions, rules.Normalize = comparison.Actions, rules.Normalize && !comparison.Live
	review := Review{Operation: operation, Status: plan.Unchanged, Findings: findings, Result: diff.Objects(before, after, rules)}
	review.Changes = annotated(review.Changes, comparison)
	switch {
	case slices.ContainsFunc(findings, func(f plan.Finding) bool { return f.Severity == plan.Blocker }):
		review.Status = plan.Blocked
	case len(review.Changes) > 0 || operation.ChangesRecord:
		review.Status = plan.Changed
	}
	rules.Secrets, rules.Mask, rules.FindRenames = diff.Show, nil, 0
	review.Unhidden = sync.OnceValue(func() []plan.Change { return diff.Objects(before, after, rules).Changes })
	if review.Unignored = review.Unhidden; review.Ignored > 0 {
		all := rules
		all.Ignore = nil
		review.Unignored = func() []plan.Change { return diff.Objects(before, after, all).Changes }
	}
	return review
}

// withoutLineEnds drops the last one, which normal form has and helm-diff prints only under --normalize-manifests.
func withoutLineEnds(objects []*manifest.Object) []*manifest.Object {
	trimmed := make([]*manifest.Object, len(objects))
	for i, object := range objects {
		copied := *object
		copied.Text = strings.TrimSuffix(object.Text, "\n")
		trimmed[i] = &copied
	}
	return trimmed
}

func annotated(changes []plan.Change, comparison compare.Comparison) []plan.Change {
	passing := map[plan.Object]bool{}
	for i := range changes {
		change := &changes[i]
		group := schema.FromAPIVersionAndKind(change.APIVersion, "").Group
		id := manifest.ID{Group: group, Kind: change.Kind, Namespace: change.Namespace, Name: change.Name, Hook: change.Hook}
		change.Owner, change.Transient = comparison.Owners[id], comparison.Transient[id]
		passing[change.Object] = passing[change.Object] || change.Transient
	}
	// A hook that does not stay takes no object's place.
	for i, change := range changes {
		if change.RenamedTo != nil && passing[*change.RenamedTo] {
			changes[i].RenamedTo = nil
		}
	}
	return changes
}
