package cmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/exitcode"
	"github.com/helm-diff2/helm-diff2/internal/planner"
	"github.com/helm-diff2/helm-diff2/internal/report"
	"github.com/helm-diff2/helm-diff2/internal/wholefile"
	"github.com/helm-diff2/helm-diff2/plan"
)

// output is where a plan goes, and what it means for the exit status.
type output struct {
	app     *app
	format  report.Format
	files   []outputFile
	planDir string
	options report.Options

	// many says that the command is about a list of releases, of which some may fail.
	many                          bool
	unmasked, debug, colorRemarks bool
	rules                         []diff.Rule

	detailedExitCode bool
	failOn           plan.Severity
}

type outputFile struct {
	format report.Format
	path   string
}

func (o *output) uses(test func(report.Format) bool) bool {
	return test(o.format) || slices.ContainsFunc(o.files, func(file outputFile) bool { return test(file.format) })
}

func (o *output) needsFields() bool {
	return o.planDir != "" || o.options.ExpandEmbedded || o.uses(func(f report.Format) bool { return f.Fields })
}

// deliver reports the results of a planner.
func (o *output) deliver(ctx context.Context, results ...planner.Result) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	plain, shared := plan.New(), plan.New()
	mask := !o.unmasked && (o.planDir != "" || o.uses(func(f report.Format) bool { return f.Shared }))
	used := map[string]bool{}
	for _, result := range results {
		plain.Releases = append(plain.Releases, result.Release)
		if mask {
			result.Release.Changes = result.Secrets.Mask(result.Release.Changes)
		}
		shared.Releases = append(shared.Releases, result.Release)
		maps.Copy(used, result.UsedRules)
	}
	// A failure is saved too, so that a comment made of the folder cannot pass over it.
	if err := o.save(shared); err != nil {
		return err
	}
	if !o.many && plain.Status() == plan.Failed {
		return errors.New(plain.Releases[0].Error)
	}
	for _, rule := range o.rules {
		if o.debug && !used[rule.String()] {
			fmt.Fprintf(o.app.stderr, "Debug: the rule %q matches nothing that changes.\n", rule)
			used[rule.String()] = true
		}
	}
	return o.print(plain, shared)
}

// print writes all reports, and only then decides the outcome.
func (o *output) print(plain, shared plan.Plan) error {
	options := o.options
	options.Headings = o.many
	render := func(format report.Format, options report.Options) ([]byte, error) {
		if format.Shared {
			return format.Render(shared, options)
		}
		return format.Render(plain, options)
	}
	// helmfile shows only stdout.
	options.Findings = installedAsDiff() && o.format.Name == "diff"
	text, err := render(o.format, options)
	if err != nil {
		return err
	}
	forFiles := options
	forFiles.Color, forFiles.Words, forFiles.Findings = false, false, false
	for _, file := range o.files {
		data, err := render(file.format, forFiles)
		if err == nil {
			err = wholefile.Write(file.path, data)
		}
		if err != nil {
			return fmt.Errorf("cannot write the %s report: %w", file.format.Name, err)
		}
	}
	if _, err := io.Copy(o.app.stdout, bytes.NewReader(text)); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	options.Color = o.colorRemarks
	fmt.Fprintf(o.app.stderr, "%s%s", report.Remarks(plain, options, !o.format.Shared), report.Summary(plain, o.debug || isTerminal(o.app.stderr)))
	return o.conclude(plain)
}

func (o *output) conclude(p plan.Plan) error {
	var findings []plan.Finding
	for _, release := range p.Releases {
		findings = append(findings, release.Findings...)
	}
	fatal := slices.IndexFunc(findings, func(f plan.Finding) bool { return f.Fatal })
	switch {
	case p.Status() == plan.Failed:
		o.app.outcome = exitcode.Failed
	case slices.ContainsFunc(findings, func(f plan.Finding) bool { return f.Reaches(o.failOn) }):
		o.app.outcome = exitcode.Findings
	case fatal >= 0:
		return fmt.Errorf("the upgrade would fail: see the blocker %s", findings[fatal].Code)
	case o.detailedExitCode && p.Status() != plan.Unchanged:
		o.app.outcome = exitcode.Changes
	}
	return nil
}

// save writes a plan for each release to HELM_DIFF_PLAN_DIR.
func (o *output) save(p plan.Plan) error {
	if o.planDir == "" {
		return nil
	}
	format, err := report.Named("plan")
	if err == nil {
		err = os.MkdirAll(o.planDir, 0o750)
	}
	for _, release := range p.Releases {
		name := url.QueryEscape(release.Namespace+"_"+release.Name+"_"+release.KubeContext) + ".json"
		var data []byte
		if err == nil {
			data, err = format.Render(plan.New(release), o.options)
		}
		if err == nil {
			err = wholefile.Write(filepath.Join(o.planDir, name), data)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot save the plan to HELM_DIFF_PLAN_DIR: %w", err)
	}
	return nil
}
