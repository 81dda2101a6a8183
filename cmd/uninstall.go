package cmd

import (
	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/plan"
)

func (a *app) uninstallCommand() *cobra.Command {
	var flags planFlags
	var operation cmdline.Operation
	var ignoreNotFound bool
	command := newCommand(&cobra.Command{
		Use:               "uninstall RELEASE",
		Short:             "Show what helm uninstall would delete, and what would stay",
		Example:           "  helm diff2 uninstall web --fail-on data-loss  # exits 3 if a claim would be deleted",
		Args:              arguments(1, 1, "one RELEASE"),
		ValidArgsFunction: flags.helm.completeReleases(1),
		RunE: func(command *cobra.Command, args []string) error {
			target, out, err := flags.start(a, args[0])
			if err != nil {
				return err
			}
			return flags.plan(command.Context(), run.Uninstall{Target: target, Flags: operation.Options(out.asked()), IgnoreNotFound: ignoreNotFound}, out)
		},
	}, operationVariables(), &flags, registers(operation.Register))
	f := command.Flags()
	f.Lookup("no-hooks").Usage = "the delete hooks do not run"
	f.BoolVar(&ignoreNotFound, "ignore-not-found", false, "a release that does not exist is no error")
	f.BoolVar(&operation.Flags.KeepHistory, "keep-history", false, "Helm keeps the release's records")
	f.StringVar(&operation.Flags.Cascade, "cascade", "background", "with orphan, what the objects own is not deleted with them")
	cmdline.AddHidden(f, cmdline.Idle())
	return a.savesPlans(command, &flags, ofRelease(plan.Uninstall))
}
