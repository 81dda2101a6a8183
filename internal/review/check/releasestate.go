package check

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

func releaseState(in *Input) []plan.Finding {
	var findings []plan.Finding
	if message, cure := in.obstacle(); message != "" {
		findings = append(findings, plan.Finding{Code: plan.ReleaseState, Severity: plan.Blocker, Message: message, Fix: cure})
	}
	target := in.Operation.RollbackTo
	if target != nil && neverDeployed(target.Status) {
		findings = append(findings, plan.Finding{
			Code: plan.ReleaseState, Severity: plan.Warning,
			Message: fmt.Sprintf("Revision %d, which this brings back, never was deployed: its status is %s.", target.Chart.Revision, target.Status),
			Fix:     fix(advice("Name a revision that is deployed or superseded."), in.helm("history", in.Operation.Release.Name)),
		})
	}
	return findings
}

func neverDeployed(status string) bool {
	return status == "failed" || strings.HasPrefix(status, "pending")
}

func (in *Input) obstacle() (message, cure string) {
	operation := in.Operation
	last, name := operation.History.Last, operation.Release.Name
	switch operation.Obstacle {
	case simulate.InProgress:
		return fmt.Sprintf("Revision %d is %s, so Helm refuses to start: another operation is in progress.", last.Chart.Revision, last.Status),
			fix(advice("Wait for it. If it was cut off and nothing is running:"), in.undoPending())
	case simulate.Uninstalled:
		return "The release was uninstalled, so it has no deployed revision to upgrade.", advice("Upgrade with --install")
	case simulate.NotDeployed:
		return fmt.Sprintf("Revision %d is %s, and there is no deployed revision to upgrade.", last.Chart.Revision, last.Status),
			fix(advice("Finish the uninstall, then upgrade with --install"), in.helm("uninstall", name))
	case simulate.ListedOutOfOrder:
		message = fmt.Sprintf("Revision %d is %s, but --install goes by the record that sorts last by name, which is %s; so Helm fails.",
			last.Chart.Revision, last.Status, operation.History.ListedLast)
		if last.Status == "uninstalled" {
			return message, fix(advice("This drops the kept history, and deletes no object."), in.helm("uninstall", name))
		}
		return message, fix(advice("Leave out --install, or drop the old record."),
			in.kubectl(operation.Release.Namespace, "delete", operation.History.Resource, "-l", "owner=helm,status=uninstalled,name="+name))
	case simulate.ReplaceServerSide:
		return "The release is applied server-side, and Helm cannot combine that with --force-replace.", in.passFlag("--server-side=false")
	case simulate.ForceConflictsClientSide:
		return "The release is applied client-side, and Helm cannot combine that with --force-conflicts.", in.passFlag("--server-side=true")
	}
	return "", ""
}

func (in *Input) passFlag(flag string) string {
	return advice("Run the " + in.Operation.Verb() + " with " + flag)
}

func (in *Input) undoPending() string {
	release, history := in.Operation.Release, in.Operation.History
	switch {
	case history.Deployed != nil:
		return in.helm("rollback", release.Name, strconv.Itoa(history.Deployed.Chart.Revision))
	case history.Resource != "":
		return in.kubectl(release.Namespace, "delete", fmt.Sprintf("%s/sh.helm.release.v1.%s.v%d", history.Resource, release.Name, history.Last.Chart.Revision))
	}
	return in.helm("uninstall", release.Name)
}
