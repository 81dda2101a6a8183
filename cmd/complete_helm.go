package cmd

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// completeThroughHelm offers namespaces, charts, versions and revisions as Helm does for its own commands.
func (p planningCommand) completeThroughHelm() {
	command, releases := p.command, p.command.ValidArgsFunction
	for _, name := range []string{"namespace", "kube-context"} {
		completeFlag(command, name, func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			return p.askHelm(command.Context(), "list", "--"+name, typed)
		})
	}
	// Each flag is for the chart that is the first of these arguments.
	for name, positions := range map[string][]int{"version": {1, 0}, "new-version": {1, 0}, "old-version": {0}} {
		completeFlag(command, name, func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			for _, i := range positions {
				if i < len(args) {
					return p.askHelm(command.Context(), "show", "chart", args[i], "--version", typed)
				}
			}
			return nil, cobra.ShellCompDirectiveNoFileComp
		})
	}
	command.ValidArgsFunction = func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		switch position := p.name + " " + strconv.Itoa(len(args)+1); position {
		case "upgrade 2", "local 1", "local 2":
			return p.askHelm(command.Context(), "upgrade", "release", typed)
		case "rollback 2", "revision 2", "revision 3":
			return p.askHelm(command.Context(), "rollback", args[0], typed)
		}
		if releases == nil {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return releases(command, args, typed)
	}
}

// askHelm returns Helm's completions for the last of the words, and leaves it to the shell if there is no Helm.
func (p planningCommand) askHelm(ctx context.Context, words ...string) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	target := p.helm.target("")
	helm := exec.CommandContext(ctx, cmp.Or(os.Getenv("HELM_BIN"), "helm"), append([]string{cobra.ShellCompRequestCmd}, words...)...)
	helm.Env = append(append(os.Environ(), target.Cluster.Variables()...), "HELM_NAMESPACE="+target.Namespace)
	// With the sql driver, Helm creates its tables when it connects.
	if os.Getenv("HELM_DRIVER") == "sql" {
		helm.Env = append(helm.Env, "HELM_DRIVER=memory")
	}
	answer, _ := helm.Output()
	lines := strings.Split(strings.TrimSpace(string(answer)), "\n")
	directive, err := strconv.Atoi(strings.TrimPrefix(lines[len(lines)-1], ":"))
	if err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return lines[:len(lines)-1], cobra.ShellCompDirective(directive)
}
