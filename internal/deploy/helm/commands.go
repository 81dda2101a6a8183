package helm

import (
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	sdk "github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// RollbackSides returns `helm rollback` from the latest revision to the target, with its sides. The release must have a revision.
func RollbackSides(job deploy.Job, history store.History, target *sdk.Release) (command Command, from, to side.Side, err error) {
	if command, err = ClientFor(job, history).Rollback(target); err != nil {
		return command, from, to, err
	}
	if from, err = side.Stored(history.Last, job.Env); err == nil {
		to, err = side.Stored(target, job.Env)
	}
	// helm-diff shows no hooks here, so only those count that a rollback runs.
	counts := func(object *manifest.Object) bool { return object.Hook == nil || command.RunsHook(object) }
	return command, from.Only(counts), to.Only(counts), err
}

// BetweenTemplates is the upgrade from one output of `helm template` to another.
func BetweenTemplates(job deploy.Job) Command {
	command := ClientFor(job, store.History{}).Offline(true)
	command.Name = plan.Compare
	return command
}

// Comparison sets two sides beside each other, and runs nothing.
func Comparison(release merge.Release) Command {
	return Client{Release: release, Flags: deploy.Flags{NoHooks: true}}.command(plan.Compare, "", "")
}
