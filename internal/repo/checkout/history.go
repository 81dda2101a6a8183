package checkout

import (
	"context"
	"fmt"
	"strings"
)

const wholeHistory = "On GitHub give actions/checkout `fetch-depth: 0`; on GitLab set `GIT_DEPTH: 0`"

// mergeBase returns the last commit that ref and HEAD share.
func (g git) mergeBase(ctx context.Context, ref string) (string, error) {
	commit, err := g.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", g.preferringBranches(ctx, ref)+"^{commit}")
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

// preferringBranches spells out the branch that a revision starts with. Git itself would take a tag of that name
// first, and then a local branch that is named like a remote one.
func (g git) preferringBranches(ctx context.Context, revision string) string {
	name := revision
	if end := strings.IndexAny(revision, "~^"); end >= 0 {
		name = revision[:end]
	}
	if name == "HEAD" {
		return revision
	}
	for _, prefix := range []string{"refs/remotes/", "refs/heads/", "refs/"} {
		if _, err := g.run(ctx, "show-ref", "--verify", "--quiet", prefix+name); err == nil {
			return prefix + revision
		}
	}
	return revision
}

// firstParent returns nothing for the first commit of a history.
func (g git) firstParent(ctx context.Context, commit string) (string, error) {
	parent, err := g.run(ctx, "rev-parse", "--verify", "--quiet", commit+"^")
	if !saysNo(err) {
		return parent, err
	}
	// At the edge of a shallow clone, only the commit's own text still names its parent.
	text, err := g.run(ctx, "cat-file", "commit", commit)
	if header, _, _ := strings.Cut(text, "\n\n"); strings.Contains(header, "\nparent ") {
		return "", fmt.Errorf("this clone is too shallow to hold the commit before %.7s; run `git fetch --unshallow`. %s", commit, wholeHistory)
	}
	return "", err
}
