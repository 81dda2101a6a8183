package cmd

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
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
	var mode modeFlags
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
			from, err := chooseSource(sources, args)
			if err != nil {
				return usageError(command, err.Error())
			}
			if flags.concurrency < 1 {
				return usageError(command, "--concurrency must be at least 1")
			}
			asksCluster := mode.dryRun == "server" || mode.dryRun == "none"
			if flags.base.ref != "" && asksCluster && os.Getenv("HELM_DIFF_USE_UPGRADE_DRY_RUN") != "true" {
				return usageError(command, "--base reads no cluster, so it does not go with --dry-run="+mode.dryRun)
			}
			return a.runBatch(command, &flags, from, args)
		},
	}, upgradeVariables(), &flags, &flags.base, &mode, assumptionFlags{&mode.spec})
	f := command.Flags()
	for _, s := range sources {
		s.register(f)
	}
	f.IntVar(&flags.concurrency, "concurrency", defaultConcurrency, "releases to plan at the same time")
	return a.savesPlans(command, &flags.planFlags, func(args []string) subject {
		about := subject{list: true, operation: plan.Upgrade}
		for _, s := range sources {
			about.details = append(about.details, s.names(args)...)
		}
		return about
	})
}

func (a *app) runBatch(command *cobra.Command, flags *batchFlags, from batchSource, args []string) error {
	ctx := command.Context()
	_, out, err := flags.start(a, "")
	if err != nil {
		return err
	}
	out.many = true
	private := newPrivateFolder()
	defer private.remove()
	reader := memberReader{batch: command.Flags(), out: out, guard: out.guard(), reading: &sync.Mutex{}}
	results, err := from.plan(ctx, batchRun{batchFlags: flags, args: args, reader: reader, private: private, progress: a.progress})
	if err != nil {
		return err
	}
	return out.deliver(ctx, results...)
}

// batchRun is what a source plans with.
type batchRun struct {
	*batchFlags
	args     []string
	reader   memberReader
	private  *privateFolder
	progress func(total int) func(plan.Release)
}

func (batch batchRun) openBase(ctx context.Context, open baseOpener, from batchSource) (*checkout.Guard, error) {
	return batch.base.open(ctx, open, from.names(batch.args)[0], batch.private, &batch.planFlags, batch.reader.out)
}

func (batch batchRun) planReleases(ctx context.Context, from releaseSource) ([]run.Result, error) {
	if batch.base.ref != "" {
		return batch.planChange(ctx, from)
	}
	releases, err := deadline.Within(ctx, batch.helm.timeout, func(ctx context.Context) ([]source.Release, error) {
		return from.releases(ctx, batch.args, source.Checkout{Guard: batch.reader.guard, Private: batch.private.make})
	})
	if err != nil {
		return nil, err
	}
	all, err := batch.reader.members(releases)
	if err != nil {
		return nil, err
	}
	return guardedPlanner(batch.reader.guard).Batch(ctx, all, !from.selects(), batch.concurrency, batch.progress(len(all)))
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
