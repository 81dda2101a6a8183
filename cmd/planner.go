package cmd

import (
	"os"

	"github.com/helm-diff2/helm-diff2/internal/helm/store"
	v4 "github.com/helm-diff2/helm-diff2/internal/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/planner"
)

func newPlanner() *planner.Planner {
	return planner.New(planner.Environment{
		HelmBinary: os.Getenv("HELM_BIN"), CacheDir: v4.Environment().CacheDir, Stdin: os.Stdin,
		Store: store.Settings{Driver: os.Getenv("HELM_DRIVER"), ConnectionString: os.Getenv("HELM_DRIVER_SQL_CONNECTION_STRING")},
	})
}

// planner returns the planner whose plans go to this output.
func (*output) planner() *planner.Planner { return newPlanner() }
