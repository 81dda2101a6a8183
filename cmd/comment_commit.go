package cmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/output/forge"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

// checkedOut is the commit of a working tree.
type checkedOut struct {
	dir, commit string
	parents     []string
}

// namedPaths returns the arguments of a command line, and the values of the flags that name a source.
func namedPaths(given *pflag.FlagSet) []string {
	paths, values := slices.Clone(given.Args()), cmdline.Values(given)
	for _, name := range sourceFlags() {
		paths = append(paths, values[name]...)
	}
	return paths
}

// checkoutsOf returns the working trees that hold the paths of a command line, or else that of the working folder. The
// new side is named last, and so comes first.
func checkoutsOf(ctx context.Context, given *pflag.FlagSet) (found []checkedOut) {
	for _, dir := range slices.Backward(namedPaths(given)) {
		if info, err := os.Stat(dir); err != nil {
			continue
		} else if !info.IsDir() {
			dir = filepath.Dir(dir)
		}
		found = append(found, checkoutAt(ctx, dir)...)
	}
	if len(found) == 0 {
		return checkoutAt(ctx, ".")
	}
	return found
}

// checkoutAt returns none outside a repository. It reads the commit itself, as a shallow clone hides its parents.
func checkoutAt(ctx context.Context, dir string) []checkedOut {
	git := exec.CommandContext(ctx, "git", "-C", dir, "cat-file", "--batch")
	git.Stdin = strings.NewReader("HEAD\n")
	output, _ := git.Output()
	header, _, _ := strings.Cut(string(output), "\n\n")
	commit, _, isCommit := strings.Cut(header, " commit ")
	if !isCommit {
		return nil
	}
	one := checkedOut{dir: dir, commit: commit}
	for line := range strings.SplitSeq(header, "\n") {
		if parent, isParent := strings.CutPrefix(line, "parent "); isParent {
			one.parents = append(one.parents, parent)
		}
	}
	return []checkedOut{one}
}

// is also holds for the merge of a commit into its base, which both services make for a job.
func (c checkedOut) is(commit string) bool {
	return c.commit == commit || len(c.parents) == 2 && slices.Contains(c.parents, commit)
}

func (c checkedOut) contains(ctx context.Context, commit string) bool {
	return c.is(commit) || exec.CommandContext(ctx, "git", "-C", c.dir, "merge-base", "--is-ancestor", "--end-of-options", commit, "HEAD").Run() == nil
}

// plannedCommit returns the commit that a comment names: the pull request's head only if that is what was planned. It
// is empty where nothing tells.
func plannedCommit(ctx context.Context, pull *forge.PullRequest, given *pflag.FlagSet, saved bool) string {
	checkouts := checkoutsOf(ctx, given)
	switch {
	case saved && pull.FollowsRun, slices.ContainsFunc(checkouts, func(c checkedOut) bool { return c.is(pull.Commit) }):
		return pull.Commit
	case pull.StartsOnBase && (saved || len(checkouts) == 0):
		return ""
	case len(checkouts) > 0:
		return checkouts[0].commit
	}
	return cmp.Or(pull.Commit, os.Getenv("GITHUB_SHA"), os.Getenv("CI_COMMIT_SHA"))
}

// checkPlansPullRequest refuses to compare the base with itself, which would give "No changes" for any pull request.
func checkPlansPullRequest(ctx context.Context, pull *forge.PullRequest, given *pflag.FlagSet) error {
	if pull == nil || !pull.StartsOnBase || !given.Changed("base") {
		return nil
	}
	for _, c := range checkoutsOf(ctx, given) {
		// The event of a comment names no head.
		isBase := pull.Commit == "" && c.commit == os.Getenv("GITHUB_SHA")
		if isBase || pull.Commit != "" && !c.contains(ctx, pull.Commit) {
			return fmt.Errorf("the checkout is at %.12s, which lacks the pull request's changes: on this event a job starts on the base branch; plan on pull_request", c.commit)
		}
	}
	return nil
}
