package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

// planFlags are those of every command that makes a plan.
type planFlags struct {
	helm    helmFlags
	compare cmdline.Compare
	report  reportFlags
	expect  string
}

func (p *planFlags) register(f *pflag.FlagSet) {
	p.helm.Register(f)
	p.compare.Register(f)
	p.report.register(f)
	f.StringVar(&p.expect, "expect", "", "exit with 3 unless the plan is the one that was reviewed, in this file or folder")
}

// start checks the flags before any work is done, and returns the release to plan and where its plan goes.
func (p *planFlags) start(a *app, name string) (run.Target, *output, error) {
	out, err := p.report.output(a)
	if err != nil {
		return run.Target{}, nil, err
	}
	if err := checkPlansPullRequest(a.running.Context(), out.pullRequest, a.running.Flags()); err != nil {
		return run.Target{}, nil, err
	}
	if p.expect == "" && a.running.Flags().Changed("expect") {
		return run.Target{}, nil, errors.New("--expect is empty; give it the file or folder of the reviewed plans")
	}
	if out.reviewed, err = readReviewed(p.expect); err != nil {
		return run.Target{}, nil, err
	}
	if os.Getenv("HELM_DIFF_PLAN_DIR") != "" && a.planDir == nil {
		fmt.Fprintln(a.stderr, "Note: HELM_DIFF_PLAN_DIR holds the reviewed plans, so this run saves none.")
	}
	target, err := p.compare.Applied(p.helm.Target(name), out.asked())
	out.rules = slices.Concat(target.Diff.Ignore, target.Diff.Mask)
	out.debug, out.options.RedactedSecrets = p.helm.Debugging(), out.options.Suppresses("Secret")
	out.options.FindRenames = target.Diff.FindRenames > 0
	return target, out, err
}

// plan plans one release, and reports it.
func (*planFlags) plan(ctx context.Context, request run.Request, out *output) error {
	return out.deliver(ctx, out.planner().Plan(ctx, request))
}

// helmFlags are Helm's global flags, by which a command also completes its arguments.
type helmFlags struct{ cmdline.Helm }

func (h *helmFlags) target(name string) run.Target { return h.Target(name) }

// registers is the flagGroup for flags of cmdline.
type registers func(*pflag.FlagSet)

func (r registers) register(f *pflag.FlagSet) { r(f) }
