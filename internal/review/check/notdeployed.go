package check

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

// notDeployed is not-applied, for changes that the deployer will not act on.
func notDeployed(in *Input) []plan.Finding {
	finding := plan.Finding{Code: plan.NotApplied, Severity: plan.Warning}
	waiting, notUpgraded := deploy.Find[deploy.NotUpgraded](in.Notes)
	_, suspended := deploy.Find[deploy.Suspended](in.Notes)
	switch {
	case notUpgraded:
		names := make([]string, len(waiting.Objects))
		for i, object := range waiting.Objects {
			names[i] = diff.Name(object).String()
		}
		unless := ", unless its post-renderers have changed"
		if waiting.Certain {
			unless = ""
		}
		finding.Message = fmt.Sprintf("The chart is edited under the same version, %s, with the same values, so %s does not upgrade the release%s. "+
			"These changes wait for the next upgrade: %s.", in.To.Chart.Version, in.Deployer, unless, some(names))
		finding.Fix = advice("Raise the chart's version, or set " + waiting.FollowEdits + ".")
	case suspended && slices.ContainsFunc(in.Outcomes, changes):
		finding.Message = "It is suspended, so " + in.Deployer + " makes none of these changes until it is resumed."
		finding.Fix = advice("Take spec.suspend out, here or in what deploys it.")
	default:
		return nil
	}
	return []plan.Finding{finding}
}

func changes(o simulate.Outcome) bool {
	if o.Stored == nil || o.Desired == nil {
		return o.Managed()
	}
	before, after := o.Sides()
	return !reflect.DeepEqual(merge.Tidy(before), merge.Tidy(after))
}
