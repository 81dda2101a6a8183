package cmd

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/run/rules"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

// jobFlags are the flags that hold for all units of a batch, by name.
type jobFlags struct {
	// atBase differs from given by the rules that the base's settings file has.
	given, atBase map[string][]string
	// edits are the pull request's other edits to that file.
	edits []check.RuleEdit
}

// commandLine returns the flags of a command that reads no settings file.
func (o *output) commandLine() jobFlags {
	return jobFlags{given: cmdline.Values(o.given), atBase: cmdline.Values(o.given)}
}

// planBatch plans the units of a batch for this output: those of a pull request, under the rules of both its sides.
func (o *output) planBatch(ctx context.Context, job jobFlags, tools source.Tools, batch source.Batch, options run.BatchOptions) ([]run.Result, error) {
	if batch.Base == nil || tools.Loader.Base() == nil {
		return run.New(tools).Batch(ctx, batch, options)
	}
	pull, err := o.rulesOfBothSides(job, tools.Loader.Guard())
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
	pull, err := o.rulesOfBothSides(o.commandLine(), tools.Loader.Guard())
	if err != nil {
		return nil, err
	}
	unit := source.Unit{Target: request.Target, Flags: request.Flags}
	unit.Input.Spec = request.New.Spec
	unit = pull.Alone(unit)
	request.Target, request.Flags = unit.Target, unit.Flags
	return run.WithEdits(pull, []run.Result{run.New(tools).Plan(ctx, request)}), nil
}

func (o *output) rulesOfBothSides(job jobFlags, guard *checkout.Guard) (*rules.PullRequest, error) {
	reader := cmdline.Reader{Given: job.given, Report: describeReportFlags(), Output: o.asked()}
	head, err := reader.Job(nil)
	if err != nil {
		return nil, err
	}
	// A file of the base that does not parse holds no rule, so its repair adds them all.
	reader.Given = job.atBase
	base, _ := reader.Job(guard.Base)
	return rules.Of(rules.Job{Head: head, Base: base, Edits: job.edits, Guard: guard, NamesKind: report.NamesKind}), nil
}
