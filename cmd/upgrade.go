package cmd

import (
	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/plan"
)

func (a *app) upgradeCommand() *cobra.Command {
	var flags planFlags
	var upgrade cmdline.Upgrade
	command := newCommand(&cobra.Command{
		Use:   "upgrade RELEASE CHART",
		Short: "Show what helm upgrade would change, and whether it would work",
		Long: `Show what helm upgrade would change, and whether it would work. Nothing is written to the cluster.

It takes every flag of helm upgrade, and Helm's global flags; those that do not bear on
the plan, such as --description, are accepted and not listed here.`,
		Example: `  helm diff2 upgrade web ./shop -f prod.yaml
  helm diff2 upgrade web ./shop --three-way-merge --fail-on blocker
  helm diff2 upgrade web ./shop --detailed-exitcode  # exits 2 if something would change`,
		Args:               arguments(2, 2, "RELEASE and CHART"),
		ValidArgsFunction:  flags.helm.completeReleases(1),
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: ignoreUnknownFlags()},
		RunE: func(command *cobra.Command, args []string) error {
			target, out, err := flags.start(a, args[0])
			if err != nil {
				return err
			}
			return flags.plan(command.Context(), run.Upgrade{Unit: upgrade.Unit(target, args[1], out.asked())}, out)
		},
	}, upgradeVariables(), &flags, registers(upgrade.Register))
	return a.savesPlans(command, &flags, ofRelease(plan.Upgrade))
}
