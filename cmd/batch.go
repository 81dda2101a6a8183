package cmd

import (
	"cmp"
	"fmt"
	"os"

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
		Use:   "batch (FILE | --helmfile PATH | --flux PATH | --argocd PATH)",
		Short: "Plan many releases at once, in the order of their needs",
		Long: `Plan many releases at once, from a list, a helmfile, or a repository of Flux or Argo CD. A
release sees the CRDs of the releases that it needs, so a whole platform can be planned on an empty
cluster. With --base no cluster is read: the releases of that commit stand for what is deployed.`,
		Example: `  helm diff2 batch releases.yaml
  helm diff2 batch --helmfile helmfile.yaml -e prod -l name=operator --output markdown
  helm diff2 batch --helmfile helmfile.yaml --base origin/main --fail-on blocker --comment
  helm diff2 batch --flux clusters/prod --base origin/main`,
		Args: arguments(0, 1, "one FILE"),
		RunE: func(command *cobra.Command, args []string) error {
			chosen, err := chosenSources(sources, args)
			if len(chosen) != 1 {
				return usageError(command, "give exactly one of a FILE, --helmfile, --flux and --argocd")
			}
			if err != nil {
				return usageError(command, err.Error())
			}
			if flags.concurrency < 1 {
				return usageError(command, "--concurrency must be at least 1")
			}
			asksCluster := mode.DryRun == "server" || mode.DryRun == "none"
			if flags.base.ref != "" && asksCluster && os.Getenv("HELM_DIFF_USE_UPGRADE_DRY_RUN") != "true" {
				return usageError(command, "--base reads no cluster, so it does not go with --dry-run="+mode.DryRun)
			}
			return a.runBatch(command, &flags, chosen[0], args)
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
			about.details = append(about.details, s.Names...)
		}
		return about
	})
}

func (a *app) runBatch(command *cobra.Command, flags *batchFlags, from chosenSource, args []string) error {
	ctx := command.Context()
	_, out, err := flags.start(a, "")
	if err != nil {
		return err
	}
	out.many = true
	reader := cmdline.Reader{
		Given: cmdline.Values(command.Flags()), Report: describeReportFlags(), Output: out.asked(),
		IgnoreUnknown: ignoreUnknownFlags(), Offline: flags.base.ref != "",
	}
	private, guard := newPrivateFolder(), out.guard()
	defer private.remove()
	request := source.Request{Args: args, Like: reader.Unit(source.Release{}, source.Checkout{Guard: guard})}
	if request.Like.Err != nil {
		return request.Like.Err
	}
	if flags.base.ref != "" {
		if guard, err = flags.base.open(ctx, from.Names[0], private, request.Like.Timeout, out); err != nil {
			return err
		}
		request.Base = &source.Checkout{Guard: guard, Private: private.make, Base: guard.Base}
	} else if from.Guarded {
		guard = cmp.Or(guard, &checkout.Guard{})
	}
	request.Tools, request.Head = newTools(guard), source.Checkout{Guard: guard, Private: private.make}
	request.Secrets = &a.secrets
	batch, err := from.Read(ctx, request, reader)
	if err != nil {
		return err
	}
	options := run.BatchOptions{Concurrency: flags.concurrency, Done: a.progress(len(batch.Head.Units)), RenderAll: rendersAll()}
	results, err := run.New(request.Tools).Batch(ctx, batch, options)
	if err != nil {
		return err
	}
	out.adopt(results)
	return out.deliver(ctx, results...)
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
