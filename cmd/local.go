package cmd

import (
	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/planner"
)

func (a *app) localCommand() *cobra.Command {
	var flags planFlags
	var upgrade planner.Upgrade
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
			old := upgrade.Source
			target.NoHooks = upgrade.NoHooks
			upgrade.Target, old.Chart, upgrade.Source.Chart = target, args[0], args[1]
			return out.deliver(command.Context(), flags.helm.planner().Local(command.Context(), upgrade, old))
		},
	}, planVariables(), &flags, renderFlags{&upgrade})
	command.Flags().StringVar(&name, "release", "release", "name of the release to render")
	command.Flags().BoolVar(&upgrade.IncludeCRDs, "include-crds", false, "compare the charts' crds/ too")
	command.Flags().BoolVar(&upgrade.NoHooks, "no-hooks", false, "leave out hooks")
	return command
}
