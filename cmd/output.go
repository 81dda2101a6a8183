package cmd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/exitcode"
	"github.com/helm-diff2/helm-diff2/internal/output/forge"
	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/internal/review/expect"
	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/support/wholefile"
	"github.com/helm-diff2/helm-diff2/plan"
)

// output is where a plan goes, and what it means for the exit status.
type output struct {
	app    *app
	given  *pflag.FlagSet
	format report.Format
	files  []outputFile
	// diffTool is the command that prints the changes in the place of the format, if there is one.
	diffTool []string
	options  report.Options

	// many says that the command is about a list of releases, of which some may fail.
	many                             bool
	maskSecrets, debug, colorRemarks bool
	rules                            []diff.Rule
	// saved says that the plans were made by an earlier run.
	saved bool
	// comments says that the report is posted to the pull request.
	comments    bool
	pullRequest *forge.PullRequest

	// reviewed is nil without --expect.
	reviewed expect.Reviewed

	detailedExitCode bool
	failOn           gate.FailOn
	maxImpact        plan.Impact
	allowed          gate.Allowed
}

type outputFile struct {
	format report.Format
	path   string
}

func (o *output) uses(test func(report.Format) bool) bool {
	return test(o.format) || slices.ContainsFunc(o.files, func(file outputFile) bool { return test(file.format) })
}

// passesOn reports whether the plan goes to others than the one who runs the command.
func (o *output) passesOn() bool {
	return o.app.planDir != nil || o.comments || o.uses(func(f report.Format) bool { return f.Shared })
}

func (o *output) needsFields() bool {
	asked := o.options.ExpandEmbedded || o.reviewed != nil || o.maxImpact != ""
	return asked || o.passesOn() || o.uses(func(f report.Format) bool { return f.Fields })
}

// deliver reports the results of a planner.
func (o *output) deliver(ctx context.Context, results ...run.Result) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if !o.many {
		results[0].Release.Error = newPlanner().Failure(ctx, results[0])
	}
	plain, shared := o.boundPlans(ctx, results)
	failedAlone := !o.many && plain.Status() == plan.Failed
	if !failedAlone {
		o.noteIdleRules(results)
		if err := o.print(ctx, plain, shared); err != nil {
			return err
		}
	}
	// The plans come last, as until then the run may still fail.
	if dir := o.app.planDir; dir != nil {
		if err := dir.save(results, shared, o.options); err != nil {
			return err
		}
	}
	commentErr := o.comment(ctx, shared)
	if failedAlone {
		return errors.Join(errors.New(plain.Releases[0].Error), commentErr)
	}
	return cmp.Or(commentErr, o.conclude(plain))
}

func (o *output) comment(ctx context.Context, shared plan.Plan) error {
	if !o.comments {
		return nil
	}
	options := o.forFiles()
	options.Commit = plannedCommit(ctx, o.pullRequest, o.given, o.saved)
	return o.app.comment(ctx, o.pullRequest, shared, options)
}

// forFiles returns the options without what is meant for a terminal.
func (o *output) forFiles() report.Options {
	options := o.options
	options.Headings, options.Color, options.Terminal, options.Words, options.Width = o.many, false, false, false, 0
	return options
}

// noteIdleRules names the rules that hide nothing.
func (o *output) noteIdleRules(results []run.Result) {
	used := map[string]bool{}
	var kinds, suppressed []string
	for _, result := range results {
		maps.Copy(used, result.UsedRules)
		kinds, suppressed = append(kinds, result.Kinds...), append(suppressed, result.Target.Rules.Suppress...)
	}
	o.warnOfUnknownKinds(kinds, suppressed...)
	for _, rule := range o.rules {
		if o.debug && !used[rule.String()] {
			fmt.Fprintf(o.app.stderr, "Debug: the rule %q matches nothing that changes.\n", rule)
			used[rule.String()] = true
		}
	}
}

// print writes all reports.
func (o *output) print(ctx context.Context, plain, shared plan.Plan) error {
	options := o.options
	options.Headings = o.many
	render := func(format report.Format, options report.Options) ([]byte, error) {
		p := plain
		if format.Shared {
			p = shared
		}
		text, err := format.Render(p, options)
		return o.app.withoutTokens(text), err
	}
	// helmfile shows only stdout.
	options.Findings = installedAsDiff() && o.format.Name == "diff"
	text, err := render(o.format, options)
	if err != nil {
		return err
	}
	for _, file := range o.files {
		data, err := render(file.format, o.forFiles())
		if err == nil {
			err = wholefile.Write(file.path, data)
		}
		if err != nil {
			return fmt.Errorf("cannot write the %s report: %w", file.format.Name, err)
		}
	}
	if len(o.diffTool) > 0 {
		text = o.byDiffTool(ctx, plain, options, text)
	}
	if _, err := io.Copy(o.app.stdout, bytes.NewReader(forLog(text))); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	options.Color = o.colorRemarks
	remarks := o.app.withoutTokens(report.Remarks(plain, options, !o.format.Shared))
	summary := report.Summary
	if o.saved {
		summary = report.SavedSummary
	}
	fmt.Fprintf(o.app.stderr, "%s%s", forLog(remarks), summary(plain, o.debug || isTerminal(o.app.stderr)))
	return nil
}

// conclude decides the outcome, once all reports are written.
func (o *output) conclude(p plan.Plan) error {
	var findings []plan.Finding
	var reached, changed bool
	for _, release := range p.Releases {
		findings = append(findings, release.Findings...)
		reached = reached || o.failOn.Fails(release)
		detailed := o.detailedExitCode || release.Rules.DetailedExitCode
		if detailed && release.Status != plan.Unchanged {
			changed = true
		}
	}
	if excess := o.aboveMaxImpact(p); excess != "" {
		reached = true
		fmt.Fprintf(o.app.stderr, "%s", forLog(o.app.withoutTokens([]byte(excess))))
	}
	if err := writeStepOutputs(p); err != nil {
		return err
	}
	fatal := slices.IndexFunc(findings, func(f plan.Finding) bool { return f.Fatal && !f.Accepted })
	switch {
	case p.Status() == plan.Failed:
		o.app.outcome = exitcode.Failed
	case reached:
		o.app.outcome = exitcode.Findings
	case fatal >= 0:
		return fmt.Errorf("the upgrade would fail: see the blocker %s", findings[fatal].Code)
	case changed:
		o.app.outcome = exitcode.Changes
	}
	return nil
}
