package cmd

import (
	"github.com/spf13/cobra"
)

func (a *app) uninstallCommand() *cobra.Command {
	var flags planFlags
	var noHooks, ignoreNotFound bool
	command := newCommand(&cobra.Command{
		Use:               "uninstall RELEASE",
		Short:             "Show what helm uninstall would delete, and what would stay",
		Example:           "  helm diff2 uninstall web --fail-on warning",
		Args:              arguments(1, 1, "one RELEASE"),
		ValidArgsFunction: flags.helm.completeReleases(1),
		RunE: func(command *cobra.Command, args []string) error {
			target, out, err := flags.start(a, args[0])
			if err != nil {
				return err
			}
			target.NoHooks = noHooks
			return out.deliver(command.Context(), flags.helm.planner().Uninstall(command.Context(), target, ignoreNotFound))
		},
	}, planVariables(), &flags)
	command.Flags().BoolVar(&noHooks, "no-hooks", false, "the delete hooks do not run")
	command.Flags().BoolVar(&ignoreNotFound, "ignore-not-found", false, "a release that does not exist is no error")

	idle := idleFlags()
	idle.Bool("keep-history", false, "")
	idle.String("cascade", "", "")
	addHidden(command.Flags(), idle)
	return command
}
