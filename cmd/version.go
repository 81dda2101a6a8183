package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/source/helmfile/backend"
)

// version is also in plugin.yaml; a test keeps the two alike.
const version = "0.3.0"

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version of helm-diff2, and of the Helm SDKs in it",
		Args:  arguments(0, 0, "no argument"),
		RunE: func(*cobra.Command, []string) error {
			builtIn := fmt.Sprintf("built-in Helm: %s and %s\n", helm.BuiltIn(3).Version, helm.BuiltIn(4).Version)
			text := version + "\n" + builtIn
			// Scripts take all that `helm diff version` prints for the version.
			if installedAsDiff() {
				fmt.Fprint(a.stderr, builtIn)
				text = backend.Version(version) + "\n"
			}
			_, err := a.stdout.WriteString(text)
			return err
		},
	}
}
