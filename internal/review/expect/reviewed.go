package expect

import (
	"context"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/plan"
)

// Reviewed holds the plans that a run is expected to repeat, one for each file.
type Reviewed []plan.Plan

const cure = "# Review the new plan, and give that to --expect."

// Check returns the run's release with a blocker for each way in which it is not what was reviewed.
func (r Reviewed) Check(ctx context.Context, run Run, key Key) plan.Release {
	if r.holdsFailedRun() {
		return blocked(run.Release, difference{message: "The reviewed plans are incomplete, as a run that made them failed."})
	}
	// One release may have plans for several clusters and commands. The nearest is the one to tell of.
	var nearest *comparison
	var bindsNothing bool
	now, excuses := inputs(run, key), newExcuses(ctx, run)
	for _, saved := range r {
		for _, reviewed := range saved.Releases {
			if !sameRelease(reviewed, run.Release) {
				continue
			}
			// The plan of a run that failed has no binding either, and the comparison tells of that.
			if reviewed.Binding == nil && reviewed.Status != plan.Failed {
				bindsNothing = true
				continue
			}
			c := &comparison{run: run, excuses: excuses, markers: newMarkers(), reviewed: reviewed}
			if c.compare(ctx, now, key); nearest == nil || c.distance(now) < nearest.distance(now) {
				nearest = c
			}
		}
	}
	switch {
	case nearest == nil && bindsNothing:
		return blocked(run.Release, difference{message: "The reviewed plan binds nothing: it has no record of the cluster, the chart's files or the values."})
	case nearest == nil && run.OneOfMany && run.Release.Status == plan.Unchanged:
		// Someone else has added it, and deployed it.
		return run.Release
	case nearest == nil:
		return blocked(run.Release, difference{message: "No reviewed plan has this release."})
	case len(nearest.differences) > 0:
		return blocked(run.Release, nearest.differences...)
	}
	release := run.Release
	release.Findings = slices.Concat(release.Findings, nearest.limits())
	return release
}

// Of leaves out the plans of other targets, if there are any of this one.
func (r Reviewed) Of(target string) Reviewed {
	own, found := slices.Clone(r), false
	for i := range own {
		own[i].Releases = slices.DeleteFunc(slices.Clone(own[i].Releases), func(release plan.Release) bool {
			found = found || release.Target == target
			return release.Target != "" && release.Target != target
		})
	}
	if !found {
		return r
	}
	return own
}

// BindingOf returns that of the first plan of a release that has one.
func (r Reviewed) BindingOf(namespace, name string) *plan.Binding {
	for _, saved := range r {
		for _, release := range saved.Releases {
			if release.Namespace == namespace && release.Name == name && release.Binding != nil {
				return release.Binding
			}
		}
	}
	return nil
}

// holdsFailedRun knows the failure of a whole batch by its lack of a namespace. The plans beside it are an earlier run's.
func (r Reviewed) holdsFailedRun() bool {
	return slices.ContainsFunc(r, func(p plan.Plan) bool {
		return slices.ContainsFunc(p.Releases, func(release plan.Release) bool { return release.Status == plan.Failed && release.Namespace == "" })
	})
}

// helmfile does not tell the plugin its environment.
func sameRelease(a, b plan.Release) bool {
	otherEnvironment := a.Environment != "" && b.Environment != "" && a.Environment != b.Environment
	otherTarget := a.Target != "" && b.Target != "" && a.Target != b.Target
	return a.Name == b.Name && a.Namespace == b.Namespace && a.Declarer() == b.Declarer() && !otherEnvironment && !otherTarget
}

func (c *comparison) distance(now plan.Binding) int {
	const far = 1 << 20
	switch {
	case len(c.differences) == 0:
		return 0
	case !c.sameCluster(now):
		return 2 * far
	case c.reviewed.Operation != c.run.Release.Operation:
		return far
	}
	return len(c.differences)
}

func (c *comparison) limits() []plan.Finding {
	if !c.unbound || c.binding.Base && c.key != "" {
		return nil
	}
	return []plan.Finding{{
		Code: plan.NotChecked, Severity: plan.Note,
		Message: "Secret values are not bound to the reviewed plan, which has no keyed digests: values count by their keys, and changes as far as it shows them.",
		Fix:     "# Set HELM_DIFF_PLAN_KEY to the same long random text where the plan is saved and where it is expected.",
	}}
}

func blocked(release plan.Release, differences ...difference) plan.Release {
	const most = 20
	if len(differences) > most {
		differences = append(differences[:most:most], difference{message: fmt.Sprintf("%d more objects are not as they were reviewed.", len(differences)-most)})
	}
	findings := make([]plan.Finding, len(differences))
	for i, d := range differences {
		findings[i] = plan.Finding{Code: plan.PlanDiffers, Severity: plan.Blocker, Object: d.object, Message: d.message}
	}
	findings[len(findings)-1].Fix = cure
	release.Status, release.Findings = plan.Blocked, slices.Concat(findings, release.Findings)
	return release
}
