package cmd

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// planBatch plans the units of a batch for this output.
func (*output) planBatch(ctx context.Context, tools source.Tools, batch source.Batch, options run.BatchOptions) ([]run.Result, error) {
	return run.New(tools).Batch(ctx, batch, options)
}

// planRendered compares rendered manifests with those of the base.
func (*output) planRendered(ctx context.Context, tools source.Tools, request run.Local) ([]run.Result, error) {
	return []run.Result{run.New(tools).Plan(ctx, request)}, nil
}
