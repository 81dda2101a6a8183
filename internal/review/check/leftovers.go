package check

import (
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

// leftovers is orphan, for the objects that a failed operation has put out of Helm's sight.
func leftovers(in *Input) (findings []plan.Finding) {
	for _, left := range in.Leftovers {
		if !left.Live.Exists() {
			findings = append(findings, leftoverUnread(left))
			continue
		}
		findings = append(findings, plan.Finding{
			Code: plan.Orphaned, Severity: plan.Warning, Object: new(diff.Name(left.Object)),
			Message: fmt.Sprintf("It stays in the cluster: it is of revision %d (%s), and %s goes by revision %d, which lacks it.",
				left.Revision.Number, left.Revision.Status, in.Writer, in.From.Chart.Revision),
			Fix: fix(advice("If nothing needs it any more, delete it afterwards."), in.kubectl(left.Object.Namespace, "delete", kubectlName(left.Object))),
		})
	}
	return findings
}

func leftoverUnread(left simulate.Leftover) plan.Finding {
	return plan.Finding{
		Code: plan.NotChecked, Severity: plan.Note, Object: new(diff.Name(left.Object)),
		Message: fmt.Sprintf("It cannot be read, so it is not known whether revision %d (%s) has left it behind.", left.Revision.Number, left.Revision.Status),
	}
}

// changedByFailure is release-state, for what a comparison of manifests does not show.
func changedByFailure(in *Input) []plan.Finding {
	var names []string
	for _, o := range in.Outcomes {
		if changed, found := simulate.FactOf[simulate.ChangedByFailure](&o); found {
			names = append(names, fmt.Sprintf("%s (revision %d)", diff.Name(o.Object()), changed.Revision))
		}
	}
	if len(names) == 0 || in.Checks.ThreeWay {
		return nil
	}
	return []plan.Finding{{
		Code: plan.ReleaseState, Severity: plan.Note,
		Message: fmt.Sprintf("The diff starts from revision %d, but a failed operation has since made, changed or deleted %s.", in.From.Chart.Revision, some(names)),
		Fix:     advice("To see what changes in the cluster, pass --three-way-merge"),
	}}
}

// leftByFailure is one of the causes of not-applied.
func leftByFailure(in *Input, o *simulate.Outcome) (message, cure string) {
	changed, _ := simulate.FactOf[simulate.ChangedByFailure](o)
	var fields []string
	for _, path := range changed.Stays {
		fields = append(fields, path.String())
	}
	if len(fields) == 0 || isReplaced(o) {
		return "", ""
	}
	slices.Sort(fields)
	return fmt.Sprintf("Revision %d has failed after it changed %s. That stays, as %s patches from revision %d.",
		changed.Revision, some(slices.Compact(fields)), in.Writer, in.From.Chart.Revision), in.replaceOnce()
}
