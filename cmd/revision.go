package cmd

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/planner"
)

func (a *app) revisionCommand() *cobra.Command {
	var flags planFlags
	return newCommand(&cobra.Command{
		Use:               "revision RELEASE REVISION [REVISION]",
		Short:             "Compare two revisions of a release, or one with the latest",
		Example:           "  helm diff2 revision web 2 3",
		Args:              arguments(2, 3, "RELEASE and one or two revisions"),
		ValidArgsFunction: flags.helm.completeReleases(1),
		RunE: func(command *cobra.Command, args []string) error {
			revisions := []int{planner.Latest, planner.Latest}
			for i, text := range args[1:] {
				var err error
				if revisions[i], err = revisionNumber(text); err != nil {
					return err
				}
			}
			// As in helm-diff, the earlier one is the old side, whichever comes first.
			if revisions[1] != planner.Latest && (revisions[0] > revisions[1] || revisions[0] == planner.Latest) {
				slices.Reverse(revisions)
			}
			return a.compareRevisions(command.Context(), &flags, args[0], revisions[0], revisions[1])
		},
	}, planVariables(), &flags)
}

func revisionNumber(text string) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil || number < 0 {
		return 0, fmt.Errorf("the revision %q is not a number; `helm history` lists them", text)
	}
	return number, nil
}

func (a *app) compareRevisions(ctx context.Context, flags *planFlags, name string, from, to int) error {
	target, out, err := flags.start(a, name)
	if err != nil {
		return err
	}
	return out.deliver(ctx, flags.helm.planner().Revisions(ctx, target, from, to))
}
