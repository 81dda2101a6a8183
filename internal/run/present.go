package run

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/review/compare"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func (a attempt) wording(s sides) check.Wording {
	return check.Wording{KubeContext: a.Cluster.Context, Source: s.source, Secrets: a.secrets, HideValues: len(a.Diff.Mask) > 0}
}

// present applies the user's rules to a comparison, redacts it, and gives the verdict.
func (a attempt) present(s sides, comparison compare.Comparison, findings []plan.Finding) Result {
	options, before, after := a.Diff, comparison.Before, comparison.After
	options.Actions = comparison.Actions
	if comparison.Live {
		options.Normalize = false
		if !a.Diff.Normalize {
			before, after = withoutLineEnds(before), withoutLineEnds(after)
		}
	}
	shown := diff.Objects(before, after, options)
	release := plan.Release{
		Name: a.Name, Namespace: a.Namespace, KubeContext: s.cluster.context(), Operation: s.name(), From: s.from.Chart, To: s.to.Chart,
		Changes: annotated(shown.Changes, comparison), Ignored: shown.Ignored, Findings: findings, Status: plan.Unchanged, Environment: a.Environment, DeclaredBy: a.DeclaredBy,
	}
	release.RollbackTo = s.rollbackTo()
	switch {
	case slices.ContainsFunc(findings, func(f plan.Finding) bool { return f.Severity == plan.Blocker }):
		release.Status = plan.Blocked
	case len(release.Changes) > 0 || s.changesRecord():
		release.Status = plan.Changed
	}
	result := Result{Release: release, Target: a.Target, Secrets: a.secrets, UsedRules: shown.Used, Kinds: s.kinds()}
	s.publish(a.secrets)
	if !options.TextOnly {
		result.compared = &compared{sides: s, before: before, after: after, options: options}
	}
	return result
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
		id := idOf(change.Object)
		id.Hook = change.Hook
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
