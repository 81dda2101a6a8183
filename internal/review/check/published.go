package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/plan"
)

// The findings here are for those who publish a chart.

// SameVersion is not-applied, for a chart whose edit will not reach those who have its version.
func SameVersion(chart, version string, byDependency bool) plan.Finding {
	what := "The chart " + chart + " changes"
	if byDependency {
		what += " with a chart that it depends on"
	}
	return plan.Finding{
		Code: plan.NotApplied, Severity: plan.Warning, Fix: advice("Raise the version in its Chart.yaml."),
		Message: fmt.Sprintf("%s, but its version stays %s. Those who have that version do not get the change.", what, version),
	}
}

// VersionGoesDown is not-applied too.
func VersionGoesDown(chart, from, to string) plan.Finding {
	return plan.Finding{
		Code: plan.NotApplied, Severity: plan.Warning, Fix: advice("Give it a version above " + from + "."),
		Message: fmt.Sprintf("The version of the chart %s goes down from %s to %s. Those who ask for the latest do not get the change.", chart, from, to),
	}
}

// BrokenPromise is version-jump, for a version that jumps too little. harm reads "is blocked". breaking is a version that would tell of it.
func BrokenPromise(from, to, harm, breaking string) plan.Finding {
	return plan.Finding{
		Code: plan.VersionJump, Severity: plan.Warning,
		Message: fmt.Sprintf("The step from %s to %s promises no break, but the upgrade %s.", from, to, harm),
		Fix:     advice("Undo what breaks, or publish it as " + breaking + " with a note on how to upgrade."),
	}
}

// NeedsValuesNow is the note for a chart that no longer renders with its defaults, under a version that may break.
func NeedsValuesNow(cause string) plan.Finding {
	return plan.Finding{
		Code: plan.NotChecked, Severity: plan.Note, Fix: advice("Name the values that are needed in the note on how to upgrade."),
		Message: "The chart now needs values, so an upgrade with its defaults fails and is not planned: " + cause,
	}
}

// NoCaseShows is the note for edited templates of which no case has another object.
func NoCaseShows(templates []string) plan.Finding {
	return plan.Finding{
		Code: plan.NotChecked, Severity: plan.Note, Message: "The edit of " + some(templates) + " changes no object in any case.",
		Fix: advice("If values switch it on, add a file ci/NAME-values.yaml that has them."),
	}
}

// ChartTakenOut is the finding of Abandoned, for a chart that leaves its repository.
func ChartTakenOut() plan.Finding {
	return plan.Finding{
		Code: plan.Orphaned, Severity: plan.Warning, Message: "The chart is taken out. Its releases stay as they are, and get no more upgrades.",
		Fix: advice("To tell its users, first publish a version with deprecated: true in its Chart.yaml."),
	}
}
