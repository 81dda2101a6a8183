package cmd

import (
	"os"

	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/run"
)

func newPlanner() *run.Planner { return guardedPlanner(nil) }

func guardedPlanner(guard *checkout.Guard) *run.Planner {
	return run.New(run.Environment{
		HelmBinary: os.Getenv("HELM_BIN"), CacheDir: v4.Environment().CacheDir, Stdin: os.Stdin, Guard: guard, RenderAll: rendersAll(),
		Store: store.Settings{Driver: os.Getenv("HELM_DRIVER"), ConnectionString: os.Getenv("HELM_DRIVER_SQL_CONNECTION_STRING")},
	})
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
