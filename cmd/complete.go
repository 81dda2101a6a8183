package cmd

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/plan"
)

const completionTimeout = 5 * time.Second

// completeReleases offers the names of releases for a command's first arguments.
func (h *helmFlags) completeReleases(positions int) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= positions {
			return nil, cobra.ShellCompDirectiveDefault
		}
		target := h.target("")
		target.Timeout = completionTimeout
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

// addCompletions gives each command those of its flags and of the arguments after a release's name.
func (a *app) addCompletions(root *cobra.Command) {
	acceptable := slices.DeleteFunc(gate.Codes(), func(code string) bool { return code == string(plan.PlanDiffers) })
	for _, command := range root.Commands() {
		completeFlag(command, "output", cobra.FixedCompletions(report.Names(), cobra.ShellCompDirectiveNoFileComp))
		completeFlag(command, "fail-on", completeFailOn)
		completeFlag(command, "allow", cobra.FixedCompletions(acceptable, cobra.ShellCompDirectiveNoFileComp))
	}
	for _, p := range a.planning {
		if p.command != root {
			p.completeThroughHelm()
		}
	}
}

func completeFlag(command *cobra.Command, name string, complete cobra.CompletionFunc) {
	_ = command.RegisterFlagCompletionFunc(name, complete) // It fails only where there is no such flag.
}

// completeFailOn completes the last word of the list.
func completeFailOn(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	var lists []string
	for _, word := range slices.Concat(gate.Severities(), gate.Codes()) {
		if !slices.Contains(gate.FailOn(earlier).Words(), word) {
			lists = append(lists, earlier+word)
		}
	}
	return lists, cobra.ShellCompDirectiveNoFileComp
}
