package cmd

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/source/helmfile/backend"
)

func (a *app) backendCommand() *cobra.Command {
	var force bool
	plugins := func() backend.Plugins { return filepath.SplitList(v4.Environment().Plugins) }
	tell := func(done string, err error) error {
		if err == nil {
			_, err = fmt.Fprintln(a.stdout, done)
		}
		return err
	}
	install := &cobra.Command{
		Use:   "install",
		Short: "Install helm-diff2 under the name diff, which is what helmfile and scripts run",
		Args:  arguments(0, 0, "no argument"),
		RunE:  func(*cobra.Command, []string) error { return tell(plugins().Install(version, force)) },
	}
	install.Flags().BoolVar(&force, "force", false, "set a real helm-diff aside; backend uninstall brings it back")
	command := &cobra.Command{
		Use:   "backend",
		Short: "Make `helm diff` run helm-diff2, or undo that",
		RunE: func(command *cobra.Command, args []string) error {
			return usageError(command, "expected install or uninstall"+commandHint(command, args))
		},
	}
	command.AddCommand(install, &cobra.Command{
		Use:   "uninstall",
		Short: "Undo backend install",
		Args:  arguments(0, 0, "no argument"),
		RunE:  func(*cobra.Command, []string) error { return tell(plugins().Uninstall()) },
	})
	return command
}
