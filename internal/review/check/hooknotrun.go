package check

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

// hookNotRun is not-applied, for a hook of the install that an upgrade passes over. A hook of a rollback, a test or
// the uninstall still has its turn to come.
func hookNotRun(in *Input, o *simulate.Outcome) *plan.Finding {
	if o.Part != deploy.InHooks || o.Desired == nil || len(o.Events) > 0 || !in.Runs() || !slices.Contains(in.Events, "pre-upgrade") {
		return nil
	}
	events := o.Desired.Hook.Events
	first := slices.IndexFunc(events, func(event string) bool { return strings.HasSuffix(event, "-install") })
	if first < 0 {
		return nil
	}
	finding := &plan.Finding{
		Code: plan.NotApplied, Severity: plan.Warning,
		Message: "It is a hook of " + strings.Join(events, " and ") + " only, so this upgrade does not run it",
		Fix:     advice("If it should, add " + strings.TrimSuffix(events[first], "install") + "upgrade to its helm.sh/hook annotation."),
	}
	switch {
	case in.Old == deploy.OldNotDeployed && slices.Contains(events, "post-install"):
		finding.Message += ", although the install has failed and may not have run it either."
		return finding
	case o.Stored == nil:
		finding.Message += ", and it is not created."
	case o.SameText() || o.OnlyMetadataChanges():
		return nil
	default:
		finding.Message += ", and its change does not reach the cluster."
	}
	// Charts make such hooks on purpose, to do a thing or to draw a password only once.
	if o.Transient() || slices.Contains([]string{"Job", "Pod", "Secret"}, o.Desired.Kind) {
		finding.Severity = plan.Note
	}
	return finding
}
