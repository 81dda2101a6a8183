package deployed

import (
	"context"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// CommandLine is the helm program, whether a person, a script or helmfile runs it.
type CommandLine struct {
	// AsHelmDiff says that the plan stands in for helm-diff's.
	AsHelmDiff bool
}

// Helm is the one that has called the plugin.
func (CommandLine) Helm(ctx context.Context, caller Caller) (helm.Version, error) { return caller(ctx) }

// Records are beside the release's objects.
func (CommandLine) Records(release merge.Release) (store.Name, bool) {
	return store.Name{Namespace: release.Namespace, Name: release.Name}, true
}

// Read returns the release's history.
func (c CommandLine) Read(ctx context.Context, in *Cluster, release merge.Release) (State, error) {
	name, _ := c.Records(release)
	return in.recorded(ctx, name)
}

// Upgrade is `helm upgrade`.
func (c CommandLine) Upgrade(job Job, from State, to side.Loaded) (Upgrade, error) {
	to.Unchecked = slices.Concat(to.Unchecked, schemaLimits(job.Helm, to))
	if from.Assumed != nil {
		return from.Assumed.upgrade(job, nil, to)
	}
	return recordedUpgrade(job, job.deployment(from.History, nil), lookup(job, from, c.AsHelmDiff), to)
}

// Remove is `helm uninstall`.
func (CommandLine) Remove(job Job, from State) (simulate.Operation, side.Side, error) {
	if from.Assumed != nil {
		return from.Assumed.remove(job, nil)
	}
	operation := simulate.Uninstall(job.deployment(from.History, nil))
	if from.History.Baseline() == nil {
		return operation, side.Side{}, nil
	}
	// Hooks stay in the cluster whether or not the user asks to see or to run them.
	env := job.Env
	env.IncludeTests = true
	stored, err := side.Stored(from.History.Last, env)
	if err == nil {
		stored, err = stored.WithStoredCRDs(from.History.Last, env)
	}
	return operation, stored, err
}

// schemaLimits says so where the calling Helm may judge the values otherwise than the SDK has.
func schemaLimits(version helm.Version, loaded side.Loaded) []side.Unchecked {
	if !version.OlderThanFollowed() || loaded.Options.SkipSchemaValidation || !loaded.Chart.HasSchema() {
		return nil
	}
	return []side.Unchecked{{
		Message: fmt.Sprintf("Helm %s checks values against the chart's schema with another library, and may refuse these.", version.Version),
		Fix:     "Use Helm " + helm.OldestFollowed + " or later.",
	}}
}
