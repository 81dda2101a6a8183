package cmd

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/planner"
)

func (a *app) rollbackCommand() *cobra.Command {
	var flags planFlags
	return newCommand(&cobra.Command{
		Use:               "rollback RELEASE [REVISION]",
		Short:             "Show what helm rollback would change in the stored release",
		Example:           "  helm diff2 rollback web 2",
		Args:              arguments(1, 2, "RELEASE and a revision"),
		ValidArgsFunction: flags.helm.completeReleases(1),
		RunE: func(command *cobra.Command, args []string) error {
			revision, err := revisionNumber(append(args, "0")[1])
			if err != nil {
				return err
			}
			// To `helm rollback`, 0 or none is the revision before the latest.
			return a.compareRevisions(command.Context(), &flags, args[0], planner.Latest, cmp.Or(revision, planner.Previous))
		},
	}, planVariables(), &flags)
}
