package simulate

import (
	"fmt"
	"maps"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Upgrade returns what `helm upgrade` does, which is an install if the release has nothing to upgrade.
func Upgrade(d Deployment) (Operation, error) {
	if d.Deployer != nil {
		return d.byDeployer(d.History.Baseline() != nil, Upgrade)
	}
	last, baseline := d.History.Last, d.History.Baseline()
	asksCluster := d.Flags.DryRun != DryRunClient
	if last == nil && asksCluster && !d.Flags.MayInstall() {
		missing := &store.NotFoundError{Name: d.Release.Name, Namespace: d.Release.Namespace}
		return Operation{}, fmt.Errorf("%w; to plan a first install, pass --install or --allow-unreleased", missing)
	}
	if baseline == nil {
		return install(d)
	}
	method, err := d.method(last.ServerSide)
	method.Migrate = method.ServerSide && !baseline.ServerSide
	labels := map[string]string{}
	maps.Copy(labels, last.Labels)
	maps.Copy(labels, d.Flags.Labels)
	maps.DeleteFunc(labels, func(_, value string) bool { return value == "null" })
	operation := Operation{
		Deployment: d, Name: plan.Upgrade, Command: "upgrade", Events: []string{"pre-upgrade", "post-upgrade"}, Method: method,
		Obstacle: upgradeObstacle(d), ChangesRecord: last.Status != "deployed",
		StartsFromNothing: d.History.Deployed == nil && d.History.Superseded == nil,
		RendersChart:      true, ChecksOwnership: true, IgnoresFailedDeletes: d.Helm.IgnoresFailedDeletes(),
		Record: &Record{Status: "pending-upgrade", Labels: labels, Pruned: d.pruned()},
	}
	if operation.Obstacle == NoObstacle {
		operation.Obstacle = methodObstacle(method)
	}
	return operation, err
}

func upgradeObstacle(d Deployment) Obstacle {
	status := d.History.Last.Status
	upgradable := d.History.Deployed != nil || status == "failed" || status == "superseded"
	switch {
	case strings.HasPrefix(status, "pending"):
		return InProgress
	case !upgradable:
		return NotDeployed
	case d.Flags.MayInstall() && d.History.ListedLast == "uninstalled" && status != "failed":
		return ListedOutOfOrder
	}
	return NoObstacle
}

func install(d Deployment) (Operation, error) {
	method, err := d.method(true)
	if d.Helm.InstallIgnoresApplyFlags() {
		method.ServerSide, method.ForceConflicts = true, false
	}
	method.Migrate, method.ThreeWayJSON = method.ServerSide, d.Flags.TakeOwnership
	operation := Operation{
		Deployment: d, Name: plan.Install, Command: "install", Events: []string{"pre-install", "post-install"}, Method: method,
		ChangesRecord: true, RendersChart: true, AppliesCRDs: !d.Flags.SkipCRDs, ReplacesCRDs: method.ServerSide,
		ChecksOwnership: true, CreatesOutright: true,
		Record: &Record{Status: "pending-install", Labels: d.Flags.Labels},
	}
	switch {
	case d.History.Last == nil:
	case !d.Flags.MayInstall():
		operation.Obstacle = Uninstalled
	case d.History.ListedLast != "uninstalled":
		operation.Obstacle = ListedOutOfOrder
	}
	return operation, err
}
