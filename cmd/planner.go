package cmd

import (
	"os"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

func newPlanner() *run.Planner { return guardedPlanner(nil) }

func guardedPlanner(guard *checkout.Guard) *run.Planner { return run.New(newTools(guard)) }

func newTools(guard *checkout.Guard) source.Tools {
	records := store.Settings{Driver: os.Getenv("HELM_DRIVER"), ConnectionString: os.Getenv("HELM_DRIVER_SQL_CONNECTION_STRING")}
	return source.Tools{
		Loader:   load.New(load.Settings{HelmBinary: os.Getenv("HELM_BIN"), CacheDir: v4.Environment().CacheDir, Stdin: os.Stdin, Guard: guard}),
		Clusters: &deploy.Clusters{Store: records},
		Pins:     helm.NewPins(),
	}
}

// asked returns what the output asks of the plans.
func (o *output) asked() cmdline.Output {
	return cmdline.Output{
		Explain: o.passesOn(), NeedsFields: o.needsFields(), Suppress: o.options.Suppress, NamesKind: report.NamesKind,
		FailOn: o.failOn, MaxImpact: o.maxImpact, Reviewed: o.reviewed, AsHelmDiff: installedAsDiff(),
	}
}

// planner returns the planner whose plans go to this output.
func (o *output) planner() *run.Planner { return guardedPlanner(o.guard()) }

// guard is nil unless the report is posted, where the author of the files can read it.
func (o *output) guard() *checkout.Guard {
	if !o.comments {
		return nil
	}
	return &checkout.Guard{TrackedOnly: true}
}
