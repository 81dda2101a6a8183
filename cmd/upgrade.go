package cmd

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/planner"
)

// upgradeFlags are all the flags of one upgrade.
type upgradeFlags struct {
	planFlags
	upgrade planner.Upgrade
	mode    modeFlags
}

func (u *upgradeFlags) register(f *pflag.FlagSet) {
	u.mode.upgrade = &u.upgrade
	for _, group := range []flagGroup{&u.planFlags, &u.mode, renderFlags{&u.upgrade}, sourceFlags{&u.upgrade.Source}, deployFlags{&u.upgrade}} {
		group.register(f)
	}
}

func (u *upgradeFlags) request(target planner.Target, chart string, out *output) planner.Upgrade {
	upgrade := u.upgrade
	target.NoHooks = upgrade.NoHooks
	upgrade.Target, upgrade.Source.Chart = target, chart
	upgrade.DryRun = map[string]planner.DryRun{"client": planner.DryRunClient, "none": planner.DryRunNone, "server": planner.DryRunServer}[u.mode.dryRun]
	upgrade.ThreeWay = upgrade.ThreeWay || upgrade.TakeOwnership
	upgrade.Foretell = out.failOn != ""
	upgrade.ForceConflictsIfServerSide = os.Getenv("HELM_DIFF_FORCE_CONFLICTS") == "true"
	if upgrade.Source.Keyring == "" {
		home, _ := os.UserHomeDir()
		upgrade.Source.Keyring = filepath.Join(cmp.Or(os.Getenv("GNUPGHOME"), filepath.Join(home, ".gnupg")), "pubring.gpg")
	}
	return upgrade
}

func (a *app) upgradeCommand() *cobra.Command {
	var flags upgradeFlags
	return newCommand(&cobra.Command{
		Use:   "upgrade RELEASE CHART",
		Short: "Show what helm upgrade would change, and whether it would work",
		Long: `Show what helm upgrade would change, and whether it would work. Nothing is written to the cluster.

It takes every flag of helm upgrade, and Helm's global flags; those that do not bear on
the plan, such as --atomic and --wait, are accepted and not listed here.`,
		Example: `  helm diff2 upgrade web ./shop -f prod.yaml
  helm diff2 upgrade web ./shop --three-way-merge --fail-on blocker --detailed-exitcode`,
		Args:               arguments(2, 2, "RELEASE and CHART"),
		ValidArgsFunction:  flags.helm.completeReleases(1),
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: ignoreUnknownFlags()},
		RunE: func(command *cobra.Command, args []string) error {
			target, out, err := flags.start(a, args[0])
			if err != nil {
				return err
			}
			return out.deliver(command.Context(), flags.helm.planner().Upgrade(command.Context(), flags.request(target, args[1], out)))
		},
	}, upgradeVariables(), &flags)
}
