// Package terraform makes the scripts of `terraform apply` for a helm_release, whose provider has Helm 3 built in.
package terraform

import (
	"context"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	sdk "github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Action is what Terraform's plan does with a release.
type Action int

// The actions. Replace keeps the release's name and namespace; any other replacement is a Destroy and a Create.
const (
	Keep Action = iota
	Create
	Update
	Replace
	Destroy
)

// Resource is a helm_release, with the arguments that no flag of `upgrade` stands for. It is a deploy.Deployer.
type Resource struct {
	helm.CommandLine
	Address string
	// Program is terraform or tofu.
	Program string
	Action  Action
	// BuiltIn is the provider's Helm.
	BuiltIn sdk.Version
	// ReusesName is the argument replace.
	ReusesName, UpgradeInstall, RecreatePods bool
	// CreatesFirst says that the resource is created while its old self still has the release's name.
	CreatesFirst bool
	State        State
	WriteOnly    WriteOnly

	// HasPlaceholders says that made-up text stands for values that are known only in the apply.
	HasPlaceholders bool
	// MayChange says that equal objects do not prove that nothing changes.
	MayChange bool
	Unchecked []side.Unchecked
	Notes     []deploy.Note
}

// State is what Terraform has recorded of the release.
type State struct {
	Revision int
	// Values are those of its arguments. HasWriteOnly says that the release may have more, which are secret.
	Values       map[string]any
	HasWriteOnly bool
	// NoHooks counts for the uninstall.
	NoHooks bool
}

// Helm is the provider's, whichever has called the plugin.
func (r Resource) Helm(context.Context, deploy.Caller) (sdk.Version, error) { return r.BuiltIn, nil }

// Read refuses a cluster that is not the one that Terraform has read.
func (r Resource) Read(ctx context.Context, in *deploy.Cluster, release merge.Release) (deploy.State, error) {
	state, err := r.CommandLine.Read(ctx, in, release)
	if mustExist := r.Action != Create && r.Action != Keep; err == nil && mustExist && state.History.Last == nil {
		err = fmt.Errorf("the plan changes %s, but the context %q has no release %s; plan again, or name its cluster with --kube-context or --terraform-context",
			r.Address, in.Client.Context, release)
	}
	return state, err
}

// Remove is the destruction of the resource.
func (r Resource) Remove(job deploy.Job, from deploy.State) (deploy.Procedure, side.Side, error) {
	r.noteWriteOnlySecrets(job, from, nil)
	uninstall, old, err := r.CommandLine.Remove(job, from)
	old.Unchecked = slices.Concat(old.Unchecked, r.limits(from))
	return applying{Procedure: uninstall, resource: r}, old, err
}

// Upgrade is any other action.
func (r Resource) Upgrade(job deploy.Job, from deploy.State, to side.Loaded) (u deploy.Upgrade, err error) {
	r.noteWriteOnlySecrets(job, from, to.Merged)
	to.Merged, to.Unchecked = r.withWriteOnly(to.Merged, from), slices.Concat(to.Unchecked, r.limits(from))
	if r.Action == Create {
		job, from, r = r.creation(job, from)
	}
	switch {
	case !to.Ready() || r.Action == Keep && deployed(from) == nil:
		u = withoutChart(job, to)
	case r.Action == Replace && deployed(from) != nil:
		u, err = r.replacement(job, from, to)
	default:
		u, err = r.CommandLine.Upgrade(job, from, to)
	}
	if err != nil {
		return deploy.Upgrade{}, err
	}
	work := applying{Procedure: u.Procedure, resource: r}
	switch r.Action {
	case Keep:
		u.New.Release.History = asLastRendered(u.New.Release.History)
	case Replace:
		job.Flags.NoHooks = r.State.NoHooks
		if work.uninstall, work.uninstalled, err = r.CommandLine.Remove(job, from); err != nil {
			return deploy.Upgrade{}, err
		}
	}
	u.Procedure, u.New.Tentative = work, r.HasPlaceholders || r.Action == Keep || !u.New.Loaded.Ready()
	return u, nil
}

// deployed returns the revision that Helm would start from, or nil.
func deployed(state deploy.State) *sdk.Release {
	switch {
	case state.Assumed == nil:
		return state.History.Baseline()
	case state.Assumed.Installed():
		return state.Assumed.History().Last
	}
	return nil
}

// limits adds to the source's that the cluster has moved on since the plan.
func (r Resource) limits(from deploy.State) []side.Unchecked {
	last := from.History.Last
	if r.Action == Keep || r.State.Revision == 0 || last == nil || last.Chart.Revision == r.State.Revision {
		return r.Unchecked
	}
	return append(slices.Clip(r.Unchecked), side.Unchecked{
		Message: fmt.Sprintf("Terraform has planned %s from revision %d, and this cluster has revision %d.", r.Address, r.State.Revision, last.Chart.Revision),
		Fix:     "Plan again, or name its cluster with --kube-context or --terraform-context",
	})
}

// creation settles what becomes of a release that is there already. Where that stops the apply, the plan shows the upgrade
// that follows an import.
func (r Resource) creation(job deploy.Job, from deploy.State) (deploy.Job, deploy.State, Resource) {
	last := from.History.Last
	if from.Assumed != nil {
		last = deployed(from)
	}
	if last == nil {
		return job, from, r
	}
	switch {
	case r.UpgradeInstall && last.Status != "uninstalled":
		// The provider gives this upgrade fewer arguments than any other.
		job.Flags.Install, job.Flags.TakeOwnership, job.Flags.WaitForJobs = false, false, false
	case r.ReusesName && !r.UpgradeInstall && (last.Status == "failed" || last.Status == "uninstalled"):
		over := *last
		over.Status = "uninstalled"
		from = deploy.State{Client: from.Client, History: store.History{Last: &over, Revisions: from.History.Revisions, ListedLast: over.Status, Resource: from.History.Resource}}
	default:
		r.Notes = append(slices.Clip(r.Notes), deploy.NameInUse{Address: r.Address, Status: last.Status, ByItself: r.CreatesFirst, Program: r.Program})
	}
	return job, from, r
}

// replacement renders a first install, in a cluster that the old objects have left.
func (r Resource) replacement(job deploy.Job, from deploy.State, to side.Loaded) (deploy.Upgrade, error) {
	fresh, client := deploy.State{Client: from.Client, History: store.History{Resource: from.History.Resource}}, helm.ClientFor(job, from.History)
	var old side.Side
	var err error
	if from.Assumed != nil {
		fresh.Assumed = &deploy.Assumed{CRDs: from.Assumed.CRDs, Pins: from.Assumed.Pins}
		old, client.History = from.Assumed.Side, from.Assumed.History()
	} else if old, err = side.Stored(from.History.Last, job.RenderEnv()); err != nil {
		return deploy.Upgrade{}, err
	}
	u, err := r.CommandLine.Upgrade(job, fresh, to)
	u.Procedure, u.Old = client.Reinstall(deploy.Flags{NoHooks: r.State.NoHooks}, from.Assumed != nil), deploy.Known(old)
	u.New.Release.Lookup.Gone = slices.DeleteFunc(slices.Clone(old.Objects), survivesUninstall)
	return u, err
}

func survivesUninstall(object *manifest.Object) bool {
	_, hasPolicy := object.Document().Annotation(merge.PolicyAnnotation)
	return hasPolicy || object.Hook != nil
}

// withoutChart is for a release that there is no need or no way to render.
func withoutChart(job deploy.Job, to side.Loaded) deploy.Upgrade {
	nothing := side.Loaded{Unchecked: to.Unchecked}
	procedure := helm.ClientFor(job, store.History{}).Offline(true)
	return deploy.Upgrade{Procedure: procedure, Pending: job.Pending, Old: deploy.Known(side.Side{}), New: deploy.Render{Loaded: nothing}}
}

// asLastRendered returns the history that gives templates the .Release of the last revision, and not that of the next.
func asLastRendered(history store.History) store.History {
	if history.Last == nil || history.Last.Chart.Revision <= 1 {
		return store.History{Resource: history.Resource}
	}
	earlier := *history.Last
	earlier.Chart.Revision--
	history.Last = &earlier
	return history
}
