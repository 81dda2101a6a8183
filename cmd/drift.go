package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/plan"
)

func (a *app) driftCommand() *cobra.Command {
	var flags planFlags
	var all, everywhere bool
	command := newCommand(&cobra.Command{
		Use:   "drift [RELEASE]",
		Short: "Show where the cluster differs from the stored release",
		Long: `Show where the cluster differs from the stored release, who changed it, and whether the next
upgrade would undo that. Lines with - are the release's, and lines with + the cluster's.
It needs no chart, and only reads.`,
		Example:           "  helm diff2 drift -A --detailed-exitcode",
		Args:              arguments(0, 1, "one RELEASE"),
		ValidArgsFunction: flags.helm.completeReleases(1),
		RunE: func(command *cobra.Command, args []string) error {
			if (len(args) == 1) == (all || everywhere) {
				return usageError(command, "give either a RELEASE, or --all or -A")
			}
			target, out, err := flags.start(a, strings.Join(args, ""))
			if err != nil {
				return err
			}
			ctx, plans := command.Context(), out.planner()
			if len(args) == 1 {
				return out.deliver(ctx, plans.Drift(ctx, target))
			}
			if out.many = true; everywhere {
				target.Namespace = ""
			}
			names, err := plans.Installed(ctx, target)
			if err != nil {
				return err
			}
			targets := slices.Repeat([]run.Target{target}, len(names))
			for i, name := range names {
				targets[i].Namespace, targets[i].Name = name.Namespace, name.Name
			}
			return out.deliver(ctx, plans.Drifts(ctx, targets, defaultConcurrency)...)
		},
	}, planVariables(), &flags)
	command.Flags().BoolVar(&all, "all", false, "every release of the namespace")
	command.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "every release of the cluster")
	return a.savesPlans(command, &flags, func(args []string) subject {
		about := ofRelease(plan.Compare)(args)
		if everywhere {
			about.list, about.details = true, []string{"all namespaces"}
		}
		return about
	})
}
