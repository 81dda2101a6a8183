package cmd

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/report"
)

// completeReleases offers the names of releases for a command's first arguments.
func (h *helmFlags) completeReleases(positions int) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= positions {
			return nil, cobra.ShellCompDirectiveDefault
		}
		target := h.target("")
		target.Timeout = 5 * time.Second
		releases, err := newPlanner().Installed(command.Context(), target)
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		var names []string
		for _, release := range releases {
			names = append(names, release.Name)
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

func completeFormats(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return report.Names(), cobra.ShellCompDirectiveNoFileComp
}
