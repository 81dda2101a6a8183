package cmd

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/internal/support/suggest"
)

// flagError words an error of pflag, with what was most likely meant.
func flagError(command *cobra.Command, err error) error {
	hint := ""
	if !command.HasParent() {
		hint = commandHint(command, command.Flags().Args())
	}
	return usageError(command, cmdline.Problem(err)+cmp.Or(hint, otherCommandsHint(err, command), cmdline.Hint(err, command.Flags())))
}

func otherCommandsHint(err error, command *cobra.Command) string {
	var others []string
	name := cmdline.UnknownFlag(err)
	if command.Flags().Lookup(name) != nil {
		return ""
	}
	for _, other := range command.Root().Commands() {
		if other != command && other.Flags().Lookup(name) != nil {
			others = append(others, other.Name())
		}
	}
	if len(others) == 0 {
		return ""
	}
	return " (it is a flag of " + strings.Join(others, ", ") + ")"
}

// commandHint names the command that the first argument was meant to be.
func commandHint(parent *cobra.Command, args []string) string {
	if len(args) == 0 {
		return ""
	}
	path := parent.CommandPath()
	// These are the words of Helm, helmfile and Terraform.
	meant := map[string]string{
		"plan": "upgrade", "diff": "upgrade", "install": "upgrade --install", "template": "local", "compare": "local", "helmfile": "batch --helmfile",
		"delete": "uninstall", "remove": "uninstall", "destroy": "uninstall", "history": "revision", "status": "drift", "view": "show", "print": "show",
	}
	var names []string
	for _, command := range parent.Commands() {
		if command.IsAvailableCommand() {
			names = append(names, command.Name())
		}
	}
	word := suggest.Nearest(args[0], names)
	switch {
	case parent.HasParent():
	case slices.Contains([]string{"apply", "deploy", "sync"}, args[0]):
		return fmt.Sprintf(" (did you mean `%s show PLAN`, or `%[1]s upgrade RELEASE CHART --expect PLAN` before Helm deploys? helm-diff2 deploys nothing)", path)
	case meant[args[0]] != "":
		word = meant[args[0]]
	}
	if word == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean `%s %s`?)", path, word)
}

// hintAtCommands makes the bare command, which takes any word for a release, say where that may be a mistyped command.
func hintAtCommands(root *cobra.Command) {
	const expected = "a command, such as: upgrade RELEASE CHART"
	root.Args = func(command *cobra.Command, args []string) error {
		if hint := commandHint(command, args); hint != "" && len(args) != 2 {
			return usageError(command, fmt.Sprintf("unknown command %q%s", args[0], hint))
		}
		return arguments(2, 2, expected)(command, args)
	}
	upgrade := root.RunE
	root.RunE = func(command *cobra.Command, args []string) error {
		err := upgrade(command, args)
		if err == nil || mayBeChart(args[1]) || command.Flags().Changed("repo") {
			return err
		}
		if hint := commandHint(command, args); hint != "" {
			return fmt.Errorf("%w\n%q is no command, and was taken for a release%s", err, args[0], hint)
		}
		return err
	}
}

func mayBeChart(reference string) bool {
	if _, err := os.Stat(reference); err == nil {
		return fileExists(filepath.Join(reference, "Chart.yaml")) || slices.Contains([]string{".tgz", ".gz"}, filepath.Ext(reference))
	}
	isPath := strings.HasPrefix(reference, ".") || filepath.IsAbs(reference) || slices.Contains([]string{".json", ".yaml", ".yml"}, filepath.Ext(reference))
	return strings.Contains(reference, "/") && !isPath
}
