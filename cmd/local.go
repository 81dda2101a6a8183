package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/planner"
	"github.com/helm-diff2/helm-diff2/plan"
)

func (a *app) localCommand() *cobra.Command {
	var flags planFlags
	var request planner.Local
	var name string
	command := newCommand(&cobra.Command{
		Use:     "local OLD NEW",
		Short:   "Compare two charts; needs no cluster and no Helm",
		Example: "  helm diff2 local ./shop-1.0.0 ./shop-1.1.0 -f prod.yaml",
		Args:    arguments(2, 2, "the charts OLD and NEW"),
		RunE: func(command *cobra.Command, args []string) error {
			target, out, err := flags.start(a, name)
			if err != nil {
				return err
			}
			request.Target, request.Old = target, request.Spec.Source
			request.Old.Chart, request.Spec.Source.Chart = args[0], args[1]
			return flags.plan(command.Context(), request, out)
		},
	}, append(planVariables(), policyVariable(), variable{"HELM_DIFF_CRDS_FROM", "crds-from", strings.TrimSpace}), &flags, renderFlags{&request.Spec}, admissionFlags{&request.Admission}, crdsFromFlag{&request.Spec})
	command.Flags().StringVar(&name, "release", "release", "name of the release to render")
	command.Flags().BoolVar(&request.IncludeCRDs, "include-crds", false, "compare the charts' crds/ too")
	command.Flags().BoolVar(&request.NoHooks, "no-hooks", false, "leave out hooks")
	return a.savesPlans(command, &flags, func(args []string) subject {
		return subject{release: name, details: args, operation: plan.Compare}
	})
}
