package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/internal/source/settings"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Most of a plan's time is spent waiting for the cluster.
const defaultConcurrency = 8

type batchFlags struct {
	planFlags
	base baseFlag
	// Each release reads these flags for itself.
	mode        cmdline.Mode
	sources     []batchSource
	targets     []string
	concurrency int
}

func (b *batchFlags) register(f *pflag.FlagSet) {
	b.planFlags.register(f)
	b.base.register(f)
	b.mode.Register(f)
	cmdline.RegisterAssumptions(f, &b.mode.Spec)
	b.sources = batchSources()
	for _, s := range b.sources {
		s.Register(f)
	}
	f.StringSliceVar(&b.targets, "target", nil, "plan only the target of this `NAME` in "+settings.Name+" (repeatable)")
	f.IntVar(&b.concurrency, "concurrency", defaultConcurrency, "releases to plan at the same time")
}

func (a *app) batchCommand() *cobra.Command {
	var flags batchFlags
	command := newCommand(&cobra.Command{
		Use:   "batch [FILE | " + strings.Join(dashed(sourceFlags()), " PATH | ") + " PATH]...",
		Short: "Plan many releases at once, in the order of their needs",
		Long: `Plan many releases at once, into one report. They come from the lists and the other sources that are
named here, or else from the targets of ` + settings.Name + `, or else from helmfile.yaml. That file, at the
top of the repository, may also hold any of these flags. A release sees the CRDs of the releases that
it needs, so a whole platform can be planned on an empty cluster. With --base no cluster is read: the
releases of that commit stand for what is deployed.`,
		Example: `  helm diff2 batch --base origin/main --comment
  helm diff2 batch releases.yaml
  helm diff2 batch --helmfile helmfile.yaml -e prod -l name=operator --output markdown
  helm diff2 batch --flux clusters/prod --base origin/main`,
		Args: cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, args []string) error {
			b := &batchRun{app: a, command: command, flags: &flags, private: newPrivateFolder()}
			defer b.private.remove()
			return b.run(command.Context(), args)
		},
	}, upgradeVariables(), &flags)
	return a.savesPlans(command, &flags.planFlags, func(args []string) subject {
		about := subject{list: true, operation: plan.Upgrade, details: flags.targets}
		chosen, _ := chosenSources(flags.sources, args) // The command tells of a misuse.
		for _, s := range chosen {
			about.details = append(append(about.details, s.absolute()), s.details...)
		}
		return about
	})
}

// batchRun is what the targets of one command share.
type batchRun struct {
	app     *app
	command *cobra.Command
	flags   *batchFlags
	out     *output
	private *privateFolder
	// withBase is the guard of the base that was checked out last.
	withBase *checkout.Guard
}

// run plans each target by itself, as each is deployed by itself, and makes one report.
func (b *batchRun) run(ctx context.Context, args []string) error {
	targets, edits, err := b.readTargets(ctx, args)
	if err != nil {
		return err
	}
	if err := b.checkFlags(); err != nil {
		return usageError(b.command, err.Error())
	}
	if _, b.out, err = b.flags.start(b.app, ""); err != nil {
		return err
	}
	if b.out.many = true; len(targets) == 1 {
		b.out.reviewed = b.out.reviewed.Of(targets[0].savedName())
	}
	if dir := b.app.planDir; dir != nil {
		dir.targets = targets
	}
	var results []run.Result
	for _, target := range targets {
		target.job.edits = edits
		planned, err := b.plan(ctx, target)
		if target.former {
			planned, err = b.besideItsSuccessor(target, planned, err, results), nil
		}
		if err != nil {
			return target.explain(err)
		}
		for i := range planned {
			planned[i].Release.Target = target.name
		}
		// The edits to the settings are told once.
		if results = append(results, planned...); len(results) > 0 {
			edits = nil
		}
	}
	if len(edits) > 0 {
		return errors.New("the pull request edits " + settings.Name + ", and its targets have no release")
	}
	b.out.adopt(results)
	return b.out.deliver(ctx, results...)
}

func (b *batchRun) checkFlags() error {
	dryRun := b.flags.mode.DryRun
	asksCluster := dryRun == "server" || dryRun == "none"
	switch {
	case b.flags.concurrency < 1:
		return errors.New("--concurrency must be at least 1")
	case b.flags.base.ref != "" && asksCluster && os.Getenv("HELM_DIFF_USE_UPGRADE_DRY_RUN") != "true":
		return errors.New("--base reads no cluster, so it does not go with --dry-run=" + dryRun)
	}
	return nil
}

func (b *batchRun) plan(ctx context.Context, from batchTarget) ([]run.Result, error) {
	reader := cmdline.Reader{
		Given: from.job.given, Own: from.own, Report: describeReportFlags(), Output: b.out.asked(),
		IgnoreUnknown: ignoreUnknownFlags(), Offline: b.flags.base.ref != "",
	}
	guard := b.out.guard()
	like := reader.Unit(source.Release{}, source.Checkout{Guard: guard})
	if like.Err != nil {
		return nil, like.Err
	}
	if b.flags.base.ref != "" {
		if err := b.openBase(ctx, from.path, like.Timeout); err != nil {
			return nil, err
		}
		guard = b.withBase
	} else if from.guarded {
		guard = cmp.Or(guard, &checkout.Guard{})
	}
	read := func(ctx context.Context, guard *checkout.Guard) (source.Batch, source.Tools, error) {
		request := source.Request{Tools: newTools(guard), Path: from.path, Like: like, Head: source.Checkout{Guard: guard, Private: b.private.make}}
		request.Secrets = &b.app.secrets
		if base := request.Loader.Base(); base != nil {
			request.Base = &source.Checkout{Guard: guard, Private: b.private.make, Base: base}
		}
		batch, err := from.Read(ctx, request, reader)
		return batch, request.Tools, err
	}
	batch, tools, err := read(ctx, guard)
	if err != nil {
		return nil, withHintAtBase(err, like)
	}
	if batch.Whole = batch.Whole && from.isAlone; batch.Base == nil {
		hintAtBase(batch.Head.Units)
	}
	options := run.BatchOptions{Concurrency: b.flags.concurrency, Done: b.app.progress(len(batch.Head.Units)), RenderAll: rendersAll()}
	options.Earlier = earlier(b.private, like.Timeout, b.out, read)
	return b.out.planBatch(ctx, from.job, tools, batch, options)
}

// openBase checks out the base once for all paths of a repository.
func (b *batchRun) openBase(ctx context.Context, path string, timeout time.Duration) (err error) {
	if isOpen := b.withBase != nil && b.withBase.Base.Path(path) != (source.Release{}).Path(path); !isOpen {
		b.withBase, err = b.flags.base.open(ctx, path, b.private, timeout, b.flags.report.comment.asked())
	}
	return err
}

func describeReportFlags() (all []*pflag.Flag) {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	new(reportFlags).register(f)
	f.VisitAll(func(flag *pflag.Flag) { all = append(all, flag) })
	return all
}

// progress counts finished releases on one line of a terminal, and clears it after the last.
func (a *app) progress(total int) func(plan.Release) {
	const clearLine = "\r\x1b[K"
	done := 0
	return func(release plan.Release) {
		if !isTerminal(a.stderr) || os.Getenv("TERM") == "dumb" {
			return
		}
		if done++; done < total {
			fmt.Fprintf(a.stderr, "%sPlanned %d of %d releases: %q", clearLine, done, total, release.Name)
		} else {
			fmt.Fprint(a.stderr, clearLine)
		}
	}
}
