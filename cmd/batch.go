package cmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Most of a plan's time is spent waiting for the cluster.
const defaultConcurrency = 8

type batchFlags struct {
	planFlags
	base        baseFlag
	concurrency int
}

func (a *app) batchCommand() *cobra.Command {
	var flags batchFlags
	// Each release reads these flags for itself.
	var mode cmdline.Mode
	sources := batchSources()
	command := newCommand(&cobra.Command{
		Use:   "batch (FILE | --helmfile PATH | --flux PATH | --argocd PATH)...",
		Short: "Plan many releases at once, in the order of their needs",
		Long: `Plan many releases at once, from a list, a helmfile, or a repository of Flux or Argo CD. A
release sees the CRDs of the releases that it needs, so a whole platform can be planned on an empty
cluster. With --base no cluster is read: the releases of that commit stand for what is deployed.
Several lists, helmfiles and clusters go into one report, each under its name.`,
		Example: `  helm diff2 batch releases.yaml
  helm diff2 batch --helmfile helmfile.yaml -e prod -l name=operator --output markdown
  helm diff2 batch --helmfile helmfile.yaml --base origin/main --fail-on blocker --comment
  helm diff2 batch --flux clusters/prod --base origin/main`,
		Args: cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, args []string) error {
			chosen, err := chosenSources(sources, args)
			if err != nil {
				return usageError(command, err.Error())
			}
			if len(chosen) == 0 {
				return usageError(command, "give a FILE, --helmfile, --flux or --argocd")
			}
			if given := command.Flags().Changed; given("source") && !given("flux") && !given("argocd") {
				return usageError(command, "--source needs --flux or --argocd")
			}
			if flags.concurrency < 1 {
				return usageError(command, "--concurrency must be at least 1")
			}
			asksCluster := mode.DryRun == "server" || mode.DryRun == "none"
			if flags.base.ref != "" && asksCluster && os.Getenv("HELM_DIFF_USE_UPGRADE_DRY_RUN") != "true" {
				return usageError(command, "--base reads no cluster, so it does not go with --dry-run="+mode.DryRun)
			}
			return a.runBatch(command, &flags, chosen)
		},
	}, upgradeVariables(), &flags, &flags.base, registers(mode.Register))
	f := command.Flags()
	cmdline.RegisterAssumptions(f, &mode.Spec)
	for _, s := range sources {
		s.Register(f)
	}
	f.IntVar(&flags.concurrency, "concurrency", defaultConcurrency, "releases to plan at the same time")
	return a.savesPlans(command, &flags.planFlags, func(args []string) subject {
		about := subject{list: true, operation: plan.Upgrade}
		chosen, _ := chosenSources(sources, args) // The command tells of a misuse.
		for _, s := range chosen {
			about.details = append(append(about.details, s.absolute()), s.details...)
		}
		return about
	})
}

// runBatch plans each source by itself, as each is deployed by itself, and makes one report.
func (a *app) runBatch(command *cobra.Command, flags *batchFlags, chosen []chosenSource) error {
	ctx := command.Context()
	_, out, err := flags.start(a, "")
	if err != nil {
		return err
	}
	out.many = true
	b := &batchRun{flags: flags, out: out, private: newPrivateFolder(), several: len(chosen) > 1, reader: cmdline.Reader{
		Given: cmdline.Values(command.Flags()), Report: describeReportFlags(), Output: out.asked(),
		IgnoreUnknown: ignoreUnknownFlags(), Offline: flags.base.ref != "",
	}}
	defer b.private.remove()
	var results []run.Result
	for _, from := range chosen {
		planned, err := b.plan(ctx, from)
		if b.several {
			planned, err = underName(targetName(from.absolute()), planned, err)
		}
		if err != nil {
			return err
		}
		results = append(results, planned...)
	}
	out.adopt(results)
	return out.deliver(ctx, results...)
}

// batchRun is what the sources of one command share.
type batchRun struct {
	flags   *batchFlags
	out     *output
	reader  cmdline.Reader
	private *privateFolder
	several bool
	// withBase is the guard of the base that was checked out last.
	withBase *checkout.Guard
}

func (b *batchRun) plan(ctx context.Context, from chosenSource) ([]run.Result, error) {
	guard := b.out.guard()
	like := b.reader.Unit(source.Release{}, source.Checkout{Guard: guard})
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
		request.Secrets = &b.out.app.secrets
		if base := request.Loader.Base(); base != nil {
			request.Base = &source.Checkout{Guard: guard, Private: b.private.make, Base: base}
		}
		batch, err := from.Read(ctx, request, b.reader)
		return batch, request.Tools, err
	}
	batch, tools, err := read(ctx, guard)
	if err != nil {
		return nil, err
	}
	batch.Whole = batch.Whole && !b.several
	options := run.BatchOptions{Concurrency: b.flags.concurrency, Done: b.out.app.progress(len(batch.Head.Units)), RenderAll: rendersAll()}
	options.Earlier = earlier(b.private, like.Timeout, b.out, read)
	return b.out.planBatch(ctx, tools, batch, options)
}

// openBase checks out the base once for all paths of a repository.
func (b *batchRun) openBase(ctx context.Context, path string, timeout time.Duration) (err error) {
	if isOpen := b.withBase != nil && b.withBase.Base.Path(path) != (source.Release{}).Path(path); !isOpen {
		b.withBase, err = b.flags.base.open(ctx, path, b.private, timeout, b.out)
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
