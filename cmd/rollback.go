package cmd

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

func (a *app) rollbackCommand() *cobra.Command {
	var flags planFlags
	var operation cmdline.Operation
	command := newCommand(&cobra.Command{
		Use:   "rollback RELEASE [REVISION]",
		Short: "Show what helm rollback would change, and whether it would work",
		Example: `  helm diff2 rollback web 1
  helm diff2 rollback web --three-way-merge --fail-on blocker`,
		Args:              arguments(1, 2, "RELEASE and a revision"),
		ValidArgsFunction: flags.helm.completeReleases(1),
		RunE: func(command *cobra.Command, args []string) error {
			revision, err := revisionNumber(append(args, "0")[1])
			if err != nil {
				return err
			}
			target, out, err := flags.start(a, args[0])
			if err != nil {
				return err
			}
			// To `helm rollback`, 0 or none is the revision before the latest.
			request := run.Rollback{Target: target, Flags: operation.Options(out.asked()), Revision: cmp.Or(revision, run.Previous)}
			return flags.plan(command.Context(), request, out)
		},
	}, operationVariables(), &flags, registers(operation.Register))
	operation.RegisterWriting(command.Flags())
	cmdline.AddHidden(command.Flags(), cmdline.Idle("cleanup-on-fail", "recreate-pods", "wait-for-jobs"))
	return a.savesPlans(command, &flags, ofRevisions)
}
