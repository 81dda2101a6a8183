package cmd

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/batchfile"
	"github.com/helm-diff2/helm-diff2/internal/deadline"
	v4 "github.com/helm-diff2/helm-diff2/internal/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/helmfile"
	"github.com/helm-diff2/helm-diff2/internal/planner"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Most of a plan's time is spent waiting for the cluster.
const defaultConcurrency = 8

type batchFlags struct {
	planFlags
	helmfile    helmfile.Options
	concurrency int
}

func (a *app) batchCommand() *cobra.Command {
	var flags batchFlags
	command := newCommand(&cobra.Command{
		Use:   "batch (FILE | --helmfile PATH)",
		Short: "Plan many releases at once, in the order of their needs",
		Long: `Plan many releases at once, from a list or from a helmfile. A release sees the CRDs of the
releases that it needs, so a whole platform can be planned on an empty cluster.`,
		Example: `  helm diff2 batch releases.yaml
  helm diff2 batch --helmfile helmfile.yaml -e prod -l tier=base --output markdown`,
		Args: arguments(0, 1, "one FILE"),
		RunE: func(command *cobra.Command, args []string) error {
			switch fromHelmfile := flags.helmfile.Path != ""; {
			case (len(args) == 1) == fromHelmfile:
				return usageError(command, "give either a FILE or --helmfile")
			case !fromHelmfile && (flags.helmfile.Environment != "" || len(flags.helmfile.Selectors) > 0):
				return usageError(command, "-e and -l need --helmfile")
			case flags.concurrency < 1:
				return usageError(command, "--concurrency must be at least 1")
			}
			return a.runBatch(command, &flags, args)
		},
	}, upgradeVariables(), &flags, &modeFlags{upgrade: &planner.Upgrade{}})
	f := command.Flags()
	f.StringVar(&flags.helmfile.Path, "helmfile", "", "take the releases from this helmfile, or folder of them")
	f.StringVarP(&flags.helmfile.Environment, "environment", "e", "", "the helmfile's environment")
	f.StringArrayVarP(&flags.helmfile.Selectors, "selector", "l", nil, "only the helmfile's releases with these labels (repeatable)")
	f.IntVar(&flags.concurrency, "concurrency", defaultConcurrency, "releases to plan at the same time")
	return command
}

func (a *app) runBatch(command *cobra.Command, flags *batchFlags, args []string) error {
	ctx := command.Context()
	_, out, err := flags.start(a, "")
	if err != nil {
		return err
	}
	out.many = true
	var releases []batchfile.Release
	if len(args) == 1 {
		releases, err = batchfile.Read(args[0])
	} else {
		var private string
		if private, err = os.MkdirTemp("", "diff2-"); err != nil {
			return err
		}
		defer os.RemoveAll(private)
		options := flags.helmfile
		options.Helm, options.Plugins, options.Private = cmp.Or(os.Getenv("HELM_BIN"), "helm"), v4.Environment().Plugins, private
		releases, err = deadline.Within(ctx, flags.helm.timeout, options.Releases)
	}
	if err != nil {
		return err
	}
	members := make([]planner.Member, len(releases))
	for i, release := range releases {
		if members[i], err = member(release, command.Flags(), out); err != nil {
			return fmt.Errorf("release %s: %w", release.Name, err)
		}
		for _, earlier := range members[:i] {
			if m := members[i]; earlier.Name == m.Name && earlier.Namespace == m.Namespace && earlier.Cluster.Context == m.Cluster.Context {
				return fmt.Errorf("the release %s/%s is listed twice; take one out", m.Namespace, m.Name)
			}
		}
	}
	results, err := flags.helm.planner().Batch(ctx, members, flags.concurrency, a.progress(len(members)))
	if err != nil {
		return err
	}
	return out.deliver(ctx, results...)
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
