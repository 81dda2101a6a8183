// Package helmfile makes the scripts of `helmfile sync`, where that does more than run Helm's command line.
package helmfile

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	sdk "github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Settings are those of a release that no flag of `upgrade` stands for.
type Settings struct {
	// HelmBinary is the version of that Helm, or the zero value for the one that has called the plugin.
	HelmBinary sdk.Version
	// NeedHelm4 names the keys that are set, and that helmfile refuses under Helm 3.
	NeedHelm4                          []string
	ReinstallIfForbidden, RecreatePods bool
	// Cascade is that of an uninstall.
	Cascade string
	// FirstHook has the event and the program of a hook that runs before Helm, or is the zero value.
	FirstHook plan.Object
	// Hooks stands for the hooks of the release and of its file, as they are written. RunsHooks says that a sync runs one.
	Hooks     string
	RunsHooks bool
	// Ciphertext stands for the encrypted values that reach the chart as placeholders. Another one is a change, whatever is rendered.
	Ciphertext string
	Unchecked  []side.Unchecked
}

// Around returns helmfile as the deployer that runs this command line of Helm.
func (s Settings) Around(commandLine deploy.Deployer) deploy.Deployer {
	return deployer{Deployer: commandLine, Settings: s}
}

type deployer struct {
	deploy.Deployer
	Settings
}

// Helm is that of helmBinary, if there is one.
func (d deployer) Helm(ctx context.Context, caller deploy.Caller) (sdk.Version, error) {
	if d.HelmBinary.Version != "" {
		return d.HelmBinary, nil
	}
	return d.Deployer.Helm(ctx, caller)
}

// Remove is for a release with `installed: false`.
func (d deployer) Remove(job deploy.Job, from deploy.State) (deploy.Procedure, side.Side, error) {
	job.Flags.Cascade = d.Cascade
	return d.Deployer.Remove(job, from)
}

// Upgrade is `helmfile sync`.
func (d deployer) Upgrade(job deploy.Job, from deploy.State, to side.Loaded) (deploy.Upgrade, error) {
	to.Unchecked = slices.Concat(to.Unchecked, d.Unchecked)
	upgrade, err := d.Deployer.Upgrade(job, from, to)
	if err != nil {
		return deploy.Upgrade{}, err
	}
	work := syncing{Settings: d.Settings, upgrade: upgrade.Procedure, client: helm.ClientFor(job, from.History)}
	if from.Assumed != nil {
		old, _ := from.Assumed.By.(deployer)
		work.client.History, work.newCiphertext = from.Assumed.History(), old.Ciphertext != d.Ciphertext
	}
	upgrade.Procedure = work
	return upgrade, nil
}
