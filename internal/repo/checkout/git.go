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
type git struct{ dir, index string }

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

// mergeBase returns the last commit that ref and HEAD share.
func (g git) mergeBase(ctx context.Context, ref string) (string, error) {
	const wholeHistory = "On GitHub give actions/checkout `fetch-depth: 0`; on GitLab set `GIT_DEPTH: 0`"
	commit, err := g.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if saysNo(err) {
		return "", fmt.Errorf("this clone has no commit or branch %q; check its spelling, or get it with `git fetch`. %s", ref, wholeHistory)
	}
	if err == nil {
		commit, err = g.run(ctx, "merge-base", commit, "HEAD")
	}
	if !saysNo(err) {
		return commit, err
	}
	if shallow, _ := g.run(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		return "", fmt.Errorf("this clone is too shallow to hold the merge base of %s and HEAD; run `git fetch --unshallow`. %s", ref, wholeHistory)
	}
	return "", fmt.Errorf("%s and HEAD have no commit in common; name the branch that this one was started from", ref)
}

// entry is one file of an index.
type entry struct{ path, object, mode string }

func (e entry) isSubmodule() bool { return e.mode == "160000" }

// entries reads the index.
func (g git) entries(ctx context.Context) ([]entry, error) {
	lines, err := g.list(ctx, "ls-files", "--stage", "-z")
	entries := make([]entry, len(lines))
	for i, line := range lines {
		head, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head)
		entries[i] = entry{path: filepath.FromSlash(path), object: fields[1], mode: fields[0]}
	}
	return entries, err
}
