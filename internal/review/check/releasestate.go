package check

import (
	"fmt"
	"strconv"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/plan"
)

func releaseState(in *Input) []plan.Finding {
	var findings []plan.Finding
	if obstructed, found := deploy.Find[deploy.Obstructed](in.Notes); found {
		message, cure := in.obstacle(obstructed.Obstacle, obstructed.History)
		findings = append(findings, plan.Finding{Code: plan.ReleaseState, Severity: plan.Blocker, Message: message, Fix: cure})
	}
	if target, found := deploy.Find[deploy.RollsBackToFailure](in.Notes); found {
		findings = append(findings, plan.Finding{
			Code: plan.ReleaseState, Severity: plan.Warning,
			Message: fmt.Sprintf("Revision %d, which this brings back, never was deployed: its status is %s.", in.RollbackTo, target.Status),
			Fix:     fix(advice("Name a revision that is deployed or superseded."), in.helm("history", in.Release.Name)),
		})
	}
	return findings
}

func (in *Input) obstacle(obstacle deploy.Obstacle, history store.History) (message, cure string) {
	last, name := history.Last, in.Release.Name
	switch obstacle {
	case deploy.InProgress:
		return fmt.Sprintf("Revision %d is %s, so Helm refuses to start: another operation is in progress.", last.Chart.Revision, last.Status),
			fix(advice("Wait for it. If it was cut off and nothing is running:"), in.undoPending(history))
	case deploy.Uninstalled:
		return "The release was uninstalled, so it has no deployed revision to upgrade.", advice("Upgrade with --install")
	case deploy.NotDeployed:
		return fmt.Sprintf("Revision %d is %s, and there is no deployed revision to upgrade.", last.Chart.Revision, last.Status),
			fix(advice("Finish the uninstall, then upgrade with --install"), in.helm("uninstall", name))
	case deploy.ListedOutOfOrder:
		message = fmt.Sprintf("Revision %d is %s, but --install goes by the record that sorts last by name, which is %s; so Helm fails.",
			last.Chart.Revision, last.Status, history.ListedLast)
		if last.Status == "uninstalled" {
			return message, fix(advice("This drops the kept history, and deletes no object."), in.helm("uninstall", name))
		}
		return message, fix(advice("Leave out --install, or drop the old record."),
			in.kubectl(in.Release.Namespace, "delete", history.Resource, "-l", "owner=helm,status=uninstalled,name="+name))
	case deploy.ReplaceServerSide:
		return "The release is applied server-side, and Helm cannot combine that with --force-replace.", in.passFlag("--server-side=false")
	case deploy.ForceConflictsClientSide:
		return "The release is applied client-side, and Helm cannot combine that with --force-conflicts.", in.passFlag("--server-side=true")
	}
	return "", ""
}

func (in *Input) passFlag(flag string) string {
	return advice("Run the " + in.Verb + " with " + flag)
}

func (in *Input) undoPending(history store.History) string {
	release := in.Release
	switch {
	case history.Deployed != nil:
		return in.helm("rollback", release.Name, strconv.Itoa(history.Deployed.Chart.Revision))
	case history.Resource != "":
		return in.kubectl(release.Namespace, "delete", fmt.Sprintf("%s/sh.helm.release.v1.%s.v%d", history.Resource, release.Name, history.Last.Chart.Revision))
	}
	return in.helm("uninstall", release.Name)
}
