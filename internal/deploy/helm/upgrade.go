package helm

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Upgrade returns what `helm upgrade` does, which is an install if the release has nothing to upgrade.
func (c Client) Upgrade() (Command, error) {
	last, baseline := c.History.Last, c.History.Baseline()
	if last == nil && c.Flags.AsksCluster() && !c.Flags.MayInstall() {
		missing := &store.NotFoundError{Name: c.Release.Name, Namespace: c.Release.Namespace}
		return Command{}, fmt.Errorf("%w; to plan a first install, pass --install or --allow-unreleased", missing)
	}
	if baseline == nil {
		return c.install()
	}
	method, err := c.method(last.ServerSide)
	method.Migrate = method.ServerSide && !baseline.ServerSide
	labels := map[string]string{}
	maps.Copy(labels, last.Labels)
	maps.Copy(labels, c.Flags.Labels)
	maps.DeleteFunc(labels, func(_, value string) bool { return value == "null" })

	upgrade := c.ofChart(true, method)
	upgrade.Record = c.record("pending-upgrade", labels, c.prunedRecords())
	upgrade.Obstacle = cmp.Or(c.upgradeObstacle(), methodObstacle(method))
	upgrade.ChangesRecord, upgrade.KnownToHelmDiff = last.Status != "deployed", true
	if c.History.Deployed == nil && c.History.Superseded == nil {
		upgrade.Old = deploy.OldNotDeployed
	}
	return upgrade, err
}

func (c Client) upgradeObstacle() deploy.Obstacle {
	status := c.History.Last.Status
	upgradable := c.History.Deployed != nil || status == "failed" || status == "superseded"
	switch {
	case strings.HasPrefix(status, "pending"):
		return deploy.InProgress
	case !upgradable:
		return deploy.NotDeployed
	case c.Flags.MayInstall() && c.History.ListedLast == "uninstalled" && status != "failed":
		return deploy.ListedOutOfOrder
	}
	return deploy.NoObstacle
}

func (c Client) install() (Command, error) {
	method, err := c.method(true)
	if c.Version.InstallIgnoresApplyFlags() {
		method.ServerSide, method.ForceConflicts = true, false
	}
	method.Migrate, method.ThreeWayJSON = method.ServerSide, c.Flags.TakeOwnership

	install := c.ofChart(false, method)
	install.Record = c.record("pending-install", c.Flags.Labels, 0)
	install.ChangesRecord, install.KnownToHelmDiff = true, true
	if install.CRDs.Applies() && method.ServerSide {
		install.CRDs = deploy.ReplaceCRDs
	}
	switch {
	case c.History.Last == nil:
	case !c.Flags.MayInstall():
		install.Obstacle = deploy.Uninstalled
	case c.History.ListedLast != "uninstalled":
		install.Obstacle = deploy.ListedOutOfOrder
	}
	return install, err
}

// Offline is the upgrade from one side to another with no cluster, or the install if there is no old side.
// The old side stands for what this same Helm has deployed.
func (c Client) Offline(upgrades bool) Command {
	method, err := c.method(true)
	if err != nil || methodObstacle(method) != deploy.NoObstacle {
		// Only a release that is applied client-side can be deployed with such flags.
		method = merge.Method{Replace: c.Flags.ForceReplace}
	}
	command := c.ofChart(upgrades, method)
	command.Offline, command.ChangesRecord = true, !upgrades
	return command
}

// ofChart returns what an upgrade and an install share.
func (c Client) ofChart(upgrades bool, method merge.Method) Command {
	command := c.command(plan.Upgrade, "upgrade", "upgrade")
	if !upgrades {
		command = c.command(plan.Install, "install", "install")
		command.installs, command.CRDs = true, deploy.CreateCRDs
	}
	if c.Flags.SkipCRDs {
		command.CRDs = deploy.SkipCRDs
	}
	command.Verb, command.Method, command.RendersChart = "upgrade", method, true
	command.Wait = c.wait()
	return command
}
