package check

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/plan"
)

func releaseState(f *Facts) []plan.Finding {
	last, deployed := f.History.Last, f.History.Deployed
	if last == nil || f.Rendered == nil {
		return nil
	}
	finding := plan.Finding{Code: plan.ReleaseState, Severity: plan.Blocker}
	switch {
	case strings.HasPrefix(last.Status, "pending"):
		finding.Message = fmt.Sprintf("Revision %d is %s, so Helm refuses to start: another operation is in progress.", last.Chart.Revision, last.Status)
		undo := f.helm("uninstall", f.Release.Name)
		if deployed != nil {
			undo = f.helm("rollback", f.Release.Name, strconv.Itoa(deployed.Chart.Revision))
		} else if f.StoreResource != "" {
			undo = f.kubectl(f.Release.Namespace, "delete", fmt.Sprintf("%s/sh.helm.release.v1.%s.v%d", f.StoreResource, f.Release.Name, last.Chart.Revision))
		}
		finding.Fix = fix(advice("Wait for it. If it was cut off and nothing is running:"), undo)
	case last.Status == "uninstalled":
		if f.Flags.Install {
			return nil
		}
		finding.Message = "The release was uninstalled, so it has no deployed revision to upgrade."
		finding.Fix = advice("Upgrade with --install")
	case deployed == nil && last.Status != "failed" && last.Status != "superseded":
		finding.Message = fmt.Sprintf("Revision %d is %s, and there is no deployed revision to upgrade.", last.Chart.Revision, last.Status)
		finding.Fix = fix(advice("Finish the uninstall, then upgrade with --install"), f.helm("uninstall", f.Release.Name))
	case f.Method.ServerSide && f.Method.Replace && f.Operation == plan.Upgrade:
		finding.Message = "The release is applied server-side, and Helm cannot combine that with --force-replace."
		finding.Fix = advice("Upgrade with --server-side=false")
	case !f.Method.ServerSide && f.Method.ForceConflicts && f.Operation == plan.Upgrade:
		finding.Message = "The release is applied client-side, and Helm cannot combine that with --force-conflicts."
		finding.Fix = advice("Upgrade with --server-side=true")
	default:
		return nil
	}
	return []plan.Finding{finding}
}
