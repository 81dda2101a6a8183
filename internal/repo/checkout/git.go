// Package checkout gives a git commit as a private folder, and keeps what a repository's own files name inside it.
package checkout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/complaint"
)

// git runs the git program in a folder. It starts no hook, and with an index of its own it writes none of the user's.
type git struct {
	dir string
	// gitDir, if it is set, is that of a repository for which dir stands in as the working tree.
	gitDir, index string
}

func (g git) run(ctx context.Context, arguments ...string) (string, error) {
	var settings []string
	for _, setting := range []string{"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "core.splitIndex=false"} {
		settings = append(settings, "-c", setting)
	}
	command := exec.CommandContext(ctx, "git", append(settings, arguments...)...)
	command.Dir = g.dir
	// Inside a hook of git these name the repository that runs it.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	command.Env = append(command.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_LFS_SKIP_SMUDGE=1")
	if g.index != "" {
		command.Env = append(command.Env, "GIT_INDEX_FILE="+g.index)
	}
	if g.gitDir != "" {
		command.Env = append(command.Env, "GIT_DIR="+g.gitDir, "GIT_WORK_TREE="+g.dir)
	}
	output, err := command.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return "", &gitError{status: exit.ExitCode(), message: complaint.Retold(string(exit.Stderr), "run `git "+subcommand(arguments)+"`")}
	}
	if err != nil {
		return "", fmt.Errorf("cannot run git, which --base and --comment need: %w", err)
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}

// list runs a command that was given -z.
func (g git) list(ctx context.Context, arguments ...string) ([]string, error) {
	output, err := g.run(ctx, arguments...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 }), err
}

// settings returns the values of the keys that match a pattern, by their keys. where may name a file to read them from.
func (g git) settings(ctx context.Context, pattern string, where ...string) (map[string]string, error) {
	lines, err := g.list(ctx, slices.Concat([]string{"config", "-z"}, where, []string{"--get-regexp", pattern})...)
	if saysNo(err) {
		return nil, nil
	}
	values := map[string]string{}
	for _, line := range lines {
		key, value, _ := strings.Cut(line, "\n")
		values[key] = value
	}
	return values, err
}

type gitError struct {
	status  int
	message string
}

func (e *gitError) Error() string {
	return fmt.Sprintf("git ended with status %d%s", e.status, e.message)
}

func subcommand(arguments []string) string {
	for len(arguments) > 2 && arguments[0] == "-c" {
		arguments = arguments[2:]
	}
	return arguments[0]
}

// saysNo tells git's answer that there is no such thing from its failure.
func saysNo(err error) bool {
	failure, ok := errors.AsType[*gitError](err)
	return ok && failure.status == 1
}

// entry is one file of an index.
type entry struct {
	path, object, mode string
	// skipped says that git does not expect it on disk, as in a sparse checkout.
	skipped bool
}

func (e entry) isLink() bool { return e.mode == "120000" }

func (e entry) isSubmodule() bool { return e.mode == "160000" }

// entries reads the index.
func (g git) entries(ctx context.Context) ([]entry, error) {
	lines, err := g.list(ctx, "ls-files", "-t", "--stage", "-z")
	entries := make([]entry, len(lines))
	for i, line := range lines {
		head, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head)
		entries[i] = entry{path: filepath.FromSlash(path), skipped: fields[0] == "S", mode: fields[1], object: fields[2]}
	}
	return entries, err
}
