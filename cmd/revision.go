package cmd

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/run"
)

func (a *app) revisionCommand() *cobra.Command {
	var flags planFlags
	command := newCommand(&cobra.Command{
		Use:               "revision RELEASE REVISION [REVISION]",
		Short:             "Compare two revisions of a release, or one with the latest",
		Example:           "  helm diff2 revision web 1 2",
		Args:              arguments(2, 3, "RELEASE and one or two revisions"),
		ValidArgsFunction: flags.helm.completeReleases(1),
		RunE: func(command *cobra.Command, args []string) error {
			revisions := []int{run.Latest, run.Latest}
			for i, text := range args[1:] {
				var err error
				if revisions[i], err = revisionNumber(text); err != nil {
					return err
				}
			}
			// As in helm-diff, the earlier one is the old side, whichever comes first.
			if revisions[1] != run.Latest && (revisions[0] > revisions[1] || revisions[0] == run.Latest) {
				slices.Reverse(revisions)
			}
			target, out, err := flags.start(a, args[0])
			if err != nil {
				return err
			}
			at := func(number int) run.Revision {
				return run.Revision{Namespace: target.Namespace, Name: target.Name, Number: number}
			}
			return flags.plan(command.Context(), run.Revisions{Target: target, From: at(revisions[0]), To: at(revisions[1])}, out)
		},
	}, append(planVariables(), storageVariable()), &flags)
	return a.savesPlans(command, &flags, ofRevisions)
}

func revisionNumber(text string) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil || number < 0 {
		return 0, fmt.Errorf("the revision %q is not a number; `helm history` lists them", text)
	}
	return number, nil
}
