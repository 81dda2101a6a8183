// Package cmd is the command line: it turns flags and variables into options, and plans into output.
package cmd

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/helm-diff2/helm-diff2/exitcode"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/source/helmfile"
	"github.com/helm-diff2/helm-diff2/internal/source/helmfile/backend"
)

// app is one run of the program.
type app struct {
	stdout, stderr *os.File
	// outcome is what a command that returns no error ends with.
	outcome exitcode.Outcome
	// planning holds the commands that make plans, and running is the one at work. planDir is nil unless this run saves its own.
	planning []planningCommand
	running  *cobra.Command
	planDir  *planDir
	// tokens are those of a run that comments, and its plan key. commented says that it has tried to.
	tokens    []string
	commented bool
	// secrets are those that the run meets outside any one release.
	secrets secrets.Set
}

// Main runs the command line in os.Args.
func Main(ctx context.Context) exitcode.Outcome {
	// Helm's and Kubernetes' libraries log values, which may be secrets.
	slog.SetDefault(slog.New(slog.DiscardHandler))
	klog.SetLogger(logr.Discard())

	a := &app{stdout: os.Stdout, stderr: os.Stderr, outcome: exitcode.Finished}
	var command *cobra.Command
	var err error
	switch {
	case len(os.Args) == 2 && os.Args[1] == helm.StandInArgument:
		err = helm.StandIn(load.NewSDK, os.Stdin, a.stdout)
	case helmfile.IsRecorder(os.Args[0]):
		err = helmfile.RunRecorder(ctx, os.Args)
	default:
		root := a.rootCommand()
		root.SetArgs(joinColor(os.Args[1:]))
		// A script that was written for helm-diff counts on an error.
		if len(os.Args) == 1 && !installedAsDiff() {
			root.SetArgs([]string{"--help"})
		}
		command, err = root.ExecuteContextC(ctx)
	}
	if err == nil {
		return a.outcome
	}
	// After a signal, or past a limit, exitcode has the last word.
	if ctx.Err() == nil {
		message := a.errorText(err)
		a.logError(message)
		for _, err := range []error{a.saveFailure(command, message), a.commentFailure(ctx, command, message)} {
			if err != nil {
				a.logError(a.errorText(err))
			}
		}
	}
	return exitcode.Failed
}

func (a *app) rootCommand() *cobra.Command {
	// Like helm-diff, the bare command is upgrade.
	root := a.upgradeCommand()
	root.Use, root.Example, root.ValidArgsFunction = "diff2", "", nil
	root.Short = "Say what helm upgrade will do, and whether it will work"
	root.Long = root.Short + `.

Exit status: 0 finished; 1 error; 2 something would change (only with --detailed-exitcode);
3 a finding reached --fail-on, the impact is above --max-impact, or the plan is not that of --expect;
70 and above, a crash or a signal.`
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: commandName()}
	hintAtCommands(root)
	root.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	root.SilenceErrors, root.SilenceUsage = true, true
	root.CompletionOptions.HiddenDefaultCmd = true
	root.SetFlagErrorFunc(flagError)
	groupFlagsInHelp(root)
	root.AddCommand(
		a.upgradeCommand(), a.localCommand(), a.batchCommand(), a.revisionCommand(), a.rollbackCommand(), a.releaseCommand(),
		a.driftCommand(), a.uninstallCommand(), a.showCommand(), a.backendCommand(), a.versionCommand())
	for _, command := range append(root.Commands(), root) {
		refuseRepeats(command.Flags())
	}
	a.addCompletions(root)
	return root
}

func commandName() string {
	if name := os.Getenv("HELM_PLUGIN_NAME"); name != "" {
		return "helm " + name
	}
	return "diff2"
}

// installedAsDiff reports whether this run stands in for helm-diff.
func installedAsDiff() bool { return os.Getenv("HELM_PLUGIN_NAME") == backend.Name }

func usageError(command *cobra.Command, problem string) error {
	return fmt.Errorf("%s; see `%s --help`", problem, command.CommandPath())
}

// arguments does not repeat what was given: a stray argument may be the rest of a password.
func arguments(least, most int, names string) cobra.PositionalArgs {
	return func(command *cobra.Command, given []string) error {
		if len(given) < least || len(given) > most {
			got := fmt.Sprintf("%d arguments", len(given))
			if len(given) == 1 {
				got = "1 argument"
			}
			return usageError(command, "expected "+names+", but got "+got)
		}
		return nil
	}
}

// flagGroup is some flags and the variables that stand for them.
type flagGroup interface {
	register(*pflag.FlagSet)
}

// newCommand gives a command its flags, and sets those that the user leaves to variables.
func newCommand(command *cobra.Command, variables []variable, groups ...flagGroup) *cobra.Command {
	for _, group := range groups {
		group.register(command.Flags())
	}
	for _, v := range variables {
		command.Flags().Lookup(v.flag).Usage += " (" + v.name + ")"
	}
	command.PreRunE = func(command *cobra.Command, _ []string) error { return applyVariables(command.Flags(), variables) }
	return command
}
