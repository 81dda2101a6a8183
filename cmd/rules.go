package cmd

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/run/rules"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

// planBatch plans the units of a batch for this output: those of a pull request, under the rules of both its sides.
func (o *output) planBatch(ctx context.Context, tools source.Tools, batch source.Batch, options run.BatchOptions) ([]run.Result, error) {
	if batch.Base == nil || tools.Loader.Base() == nil {
		return run.New(tools).Batch(ctx, batch, options)
	}
	pull, err := o.rulesOfBothSides(tools.Loader.Guard())
	if err != nil {
		return nil, err
	}
	earlier := options.Earlier
	options.Earlier = func(ctx context.Context, commit *checkout.Base) (source.Batch, source.Tools, error) {
		batch, tools, err := earlier(ctx, commit)
		return pull.Earlier(batch), tools, err
	}
	results, err := run.New(tools).Batch(ctx, pull.Batch(ctx, batch), options)
	return run.WithEdits(pull, results), err
}

// planRendered compares rendered manifests with those of the base, under the rules of both sides.
func (o *output) planRendered(ctx context.Context, tools source.Tools, request run.Local) ([]run.Result, error) {
	pull, err := o.rulesOfBothSides(tools.Loader.Guard())
	if err != nil {
		return nil, err
	}
	unit := source.Unit{Target: request.Target, Flags: request.Flags}
	unit.Input.Spec = request.New.Spec
	unit = pull.Alone(unit)
	request.Target, request.Flags = unit.Target, unit.Flags
	return run.WithEdits(pull, []run.Result{run.New(tools).Plan(ctx, request)}), nil
}

func (o *output) rulesOfBothSides(guard *checkout.Guard) (*rules.PullRequest, error) {
	reader := cmdline.Reader{Given: cmdline.Values(o.given), Report: describeReportFlags(), Output: o.asked()}
	head, err := reader.Job(nil)
	if err != nil {
		return nil, err
	}
	// A file of the base that does not parse holds no rule, so its repair adds them all.
	base, _ := reader.Job(guard.Base)
	return rules.Of(rules.Job{Head: head, Base: base, Guard: guard, NamesKind: report.NamesKind}), nil
}
