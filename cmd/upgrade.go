package cmd

import (
	"cmp"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/plan"
)

// upgradeFlags are all the flags of one upgrade.
type upgradeFlags struct {
	planFlags
	modeFlags
}

func (u *upgradeFlags) register(f *pflag.FlagSet) {
	for _, group := range []flagGroup{&u.planFlags, &u.modeFlags, renderFlags{&u.spec}, sourceFlags{&u.spec.Source}, deployFlags{&u.flags}} {
		group.register(f)
	}
}

func (u *upgradeFlags) request(target run.Target, chart string, out *output) run.Upgrade {
	upgrade := run.Upgrade{Target: target, Spec: u.spec, Flags: u.options(out), AsHelmDiff: installedAsDiff()}
	upgrade.Spec.Source.Chart, upgrade.Spec.Options.Labels = chart, upgrade.Flags.Labels
	// Scripts that were written for helm-diff give --create-namespace to the upgrade alone.
	if upgrade.AsHelmDiff && upgrade.Flags.Install {
		upgrade.Flags.AllowUnreleased = true
	}
	// lookup must read what it read for the review, which may have run under the other name.
	if binding := out.reviewed.BindingOf(target.Namespace, target.Name); binding != nil {
		upgrade.AsHelmDiff = binding.AsHelmDiff
	}
	upgrade.Spec.Source.Keyring = cmp.Or(upgrade.Spec.Source.Keyring, defaultKeyring())
	return upgrade
}

func (a *app) upgradeCommand() *cobra.Command {
	var flags upgradeFlags
	command := newCommand(&cobra.Command{
		Use:   "upgrade RELEASE CHART",
		Short: "Show what helm upgrade would change, and whether it would work",
		Long: `Show what helm upgrade would change, and whether it would work. Nothing is written to the cluster.

It takes every flag of helm upgrade, and Helm's global flags; those that do not bear on
the plan, such as --atomic and --wait, are accepted and not listed here.`,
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
			return flags.plan(command.Context(), flags.request(target, args[1], out), out)
		},
	}, upgradeVariables(), &flags)
	return a.savesPlans(command, &flags.planFlags, ofRelease(plan.Upgrade))
}
