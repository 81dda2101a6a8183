package deployed

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Rollback is `helm rollback`, from the latest revision to the target. The release must have one.
func Rollback(job Job, state State, target *helm.Release) (operation simulate.Operation, from, to side.Side, err error) {
	if operation, err = simulate.Rollback(job.deployment(state.History, nil), target); err != nil {
		return operation, from, to, err
	}
	env := job.Env
	env.NoHooks = job.Flags.NoHooks
	if from, err = side.Stored(state.History.Last, env); err == nil {
		to, err = side.Stored(target, env)
	}
	// helm-diff shows no hooks here, so only those count that a rollback runs.
	counts := func(object *manifest.Object) bool {
		return object.Hook == nil || slices.ContainsFunc(operation.Events, func(event string) bool { return slices.Contains(object.Hook.Events, event) })
	}
	return operation, from.Only(counts), to.Only(counts), err
}

// Drifts returns the revision that is deployed, and where the cluster differs from it.
func Drifts(ctx context.Context, server simulate.Cluster, job Job, state State) (side.Side, []simulate.Drift, error) {
	nextUpgrade, err := simulate.Upgrade(job.deployment(state.History, nil))
	if err != nil {
		return side.Side{}, nil, err
	}
	env := job.Env
	env.NoHooks = true
	stored, err := side.Stored(state.History.Baseline(), env)
	if err != nil {
		return side.Side{}, nil, err
	}
	drifts, err := simulate.Drifts(ctx, server, nextUpgrade, stored)
	return stored, drifts, err
}

// BetweenTemplates is the upgrade from one output of `helm template` to another.
func BetweenTemplates(job Job) simulate.Operation {
	return simulate.Offline(job.deployment(store.History{}, nil), true)
}

// Comparison sets two sides beside each other, and runs nothing.
func Comparison(release merge.Release) simulate.Operation { return simulate.Comparison(release) }

// Abandonment is that of a release which is no longer listed, and which nothing uninstalls. It is a change all the same.
func Abandonment(release merge.Release) simulate.Operation {
	operation := simulate.Comparison(release)
	operation.ChangesRecord = true
	return operation
}
