package helm

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	sdk "github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// CommandLine is the helm program, whether a person, a script or helmfile runs it.
type CommandLine struct {
	// AsHelmDiff says that the plan stands in for helm-diff's.
	AsHelmDiff bool
	// StorageNamespace holds the records, if the release's own does not.
	StorageNamespace string
}

// Helm is the one that has called the plugin.
func (CommandLine) Helm(ctx context.Context, caller deploy.Caller) (sdk.Version, error) {
	return caller(ctx)
}

// Records are as a rule beside the release's objects.
func (c CommandLine) Records(release merge.Release) (store.Name, bool) {
	return store.Name{Namespace: cmp.Or(c.StorageNamespace, release.Namespace), Name: release.Name}, true
}

// Read returns the release's history.
func (c CommandLine) Read(ctx context.Context, in *deploy.Cluster, release merge.Release) (deploy.State, error) {
	name, _ := c.Records(release)
	return in.Recorded(ctx, name)
}

// Upgrade is `helm upgrade`.
func (c CommandLine) Upgrade(job deploy.Job, from deploy.State, to side.Loaded) (deploy.Upgrade, error) {
	to.Unchecked = slices.Concat(to.Unchecked, schemaLimits(job.Helm, to))
	client := ClientFor(job, from.History)
	if from.Assumed != nil {
		return from.Assumed.Upgrade(job, client.Offline(from.Assumed.Installed()), to)
	}
	command, err := client.Upgrade()
	if err != nil {
		return deploy.Upgrade{}, err
	}
	if name, _ := c.Records(job.Release); command.Record != nil && name.Namespace != job.Release.Namespace {
		command.Record.Elsewhere = true
	}
	return Recorded{State: from, Namespace: job.Release.Namespace, AsHelmDiff: c.AsHelmDiff}.Upgrade(job, command, to)
}

// Remove is `helm uninstall`.
func (CommandLine) Remove(job deploy.Job, from deploy.State) (deploy.Procedure, side.Side, error) {
	if from.Assumed != nil {
		command := ClientFor(job, from.Assumed.History()).Uninstall()
		command.Offline = true
		return command, from.Assumed.Side, nil
	}
	command := ClientFor(job, from.History).Uninstall()
	if from.History.Baseline() == nil {
		return command, side.Side{}, nil
	}
	// Hooks stay in the cluster whether or not the user asks to see or to run them.
	env := job.Env
	env.IncludeTests = true
	stored, err := side.Stored(from.History.Last, env)
	if err == nil {
		stored, err = stored.WithStoredCRDs(from.History.Last, env)
	}
	if err != nil {
		return nil, side.Side{}, err
	}
	procedure, err := from.Following(command, env)
	return procedure, stored, err
}

// schemaLimits says so where the calling Helm may judge the values otherwise than the SDK has.
func schemaLimits(version sdk.Version, loaded side.Loaded) []side.Unchecked {
	if !version.OlderThanFollowed() || loaded.Options.SkipSchemaValidation || !loaded.Chart.HasSchema() {
		return nil
	}
	return []side.Unchecked{{
		Message: fmt.Sprintf("Helm %s checks values against the chart's schema with another library, and may refuse these.", version.Version),
		Fix:     "Use Helm " + sdk.OldestFollowed + " or later.",
	}}
}
