package check

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// notDeployed tells of changes that Flux will not act on.
func notDeployed(in *Input) (findings []plan.Finding) {
	warn := func(message, cure string) {
		findings = append(findings, plan.Finding{Code: plan.NotApplied, Severity: plan.Warning, Message: message, Fix: advice(cure)})
	}
	const followEdits, resume = "Raise the chart's version, or set spec.chart.spec.reconcileStrategy to Revision.", "Resume it, in the repository or with `flux resume`."
	for _, note := range in.Notes {
		switch note := note.(type) {
		case flux.Stop:
			findings = append(findings, stopped(note))
		case flux.NotUpgraded:
			unless := ", unless its post-renderers have changed"
			if note.Certain {
				unless = ""
			}
			warn(fmt.Sprintf("The chart is edited under the same version, %s, with the same values, so Flux does not upgrade the release%s. "+
				"These changes wait for the next version: %s.", in.To.Chart.Version, unless, someObjects(note.Objects)), followEdits)
		case flux.NotPacked:
			warn(fmt.Sprintf("The chart is edited under the same version, %s, so Flux upgrades with the chart that it has. These edits wait for the next version: %s.",
				in.To.Chart.Version, some(note.Files)), followEdits)
		case flux.Suspended:
			if !note.Known {
				warn(cmp.Or(note.Source, "It")+" is suspended, so Flux applies nothing of this, and the objects were not compared.", resume)
			} else if len(note.Waiting) > 0 {
				warn(cmp.Or(note.Source, "It")+" is suspended, so these changes wait until it is resumed: "+someObjects(note.Waiting)+".", resume)
			}
		case flux.SourceSuspended:
			if slices.ContainsFunc(in.Outcomes, changes) {
				warn(note.Source+" is suspended, so these changes may wait until it is resumed.", resume)
			}
		case flux.RemovedLate:
			warn("The commit deletes it and changes its files. These race, and Flux may apply the new files first, and leave the objects so.",
				"Make two commits: delete it first, and change its files once Flux has applied that.")
		case deploy.SuspendedLate:
			if slices.ContainsFunc(in.Outcomes, changes) {
				warn("The commit suspends it and changes its files. These race, and Flux most often makes the changes before it is suspended.",
					"Make two commits: suspend it first, and change its files once Flux has applied that.")
			}
		}
	}
	return findings
}

func stopped(stop flux.Stop) plan.Finding {
	finding := plan.Finding{Code: plan.MissingReference, Severity: plan.Blocker}
	switch stop.Why {
	case flux.LacksValues:
		finding.Message = "It takes values from " + stop.Name + ", which will not be there, so Flux fails before it writes anything"
		finding.Fix = advice("Add it, correct the name, or set optional: true on the reference.")
	case flux.LacksDependency:
		finding.Message = "It depends on " + stop.Name + ", which will not be there, so Flux waits and deploys nothing of it"
		finding.Fix = advice("Correct dependsOn.")
	case flux.CrossesNamespaces:
		finding.Code, finding.Message = plan.Rejected, "It refers to "+stop.Name+" in another namespace, and the controller runs with --no-cross-namespace-refs"
		finding.Fix = advice("Declare the source in its own namespace.")
	case flux.HookNamedLikeObject:
		finding.Code = plan.Duplicate
		finding.Message = stop.Name + " is both a hook and an object of the manifest. Flux post-renders the two together, and fails on that"
		finding.Fix = advice("Set spec.postRenderStrategy to separate, or rename the hook.")
	}
	if !stop.Certain {
		finding.Severity = plan.Warning
		finding.Message += ", unless something that this plan cannot see makes it"
	}
	finding.Message += "."
	return finding
}

func someObjects(objects []*manifest.Object) string {
	names := make([]string, len(objects))
	for i, object := range objects {
		names[i] = diff.Name(object).String()
	}
	return some(names)
}

func changes(o simulate.Outcome) bool {
	if o.Merged == nil && (o.Stored == nil || o.Desired == nil) {
		return o.Managed()
	}
	before, after := o.Sides()
	return !reflect.DeepEqual(merge.Tidy(before), merge.Tidy(after))
}
