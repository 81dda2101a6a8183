package checkout

import (
	"context"
	"slices"
	"strings"
)

// MergesInto reports whether the pull request may be one into this branch, which may also be HEAD. Only the name of
// the base tells which it is.
func (b *Base) MergesInto(ctx context.Context, branch string) bool {
	g := git{dir: b.working}
	// A commit has no such name.
	named, _ := g.run(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", g.preferringBranches(ctx, b.Ref))
	target := branchOf(named)
	switch {
	case target == "" || b.Ref == "HEAD":
		return g.mayBeMeantBy(ctx, b.Commit, branch)
	case target == branch:
		return true
	case branch == "HEAD":
		ofServer, unknown := g.run(ctx, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
		return unknown != nil || isUsualDefault(target) || b.MergesInto(ctx, branchOf(ofServer))
	case !isUsualDefault(branch):
		return false
	}
	// The user may have named the base by a branch of their own, or work on the default branch itself.
	current, _ := g.run(ctx, "symbolic-ref", "--quiet", "HEAD") // A detached HEAD has none.
	isAtBase := slices.Contains(g.branches(ctx, "--points-at", b.Commit), branch)
	return isAtBase || branchOf(current) == branch || !slices.Contains(g.branches(ctx), branch)
}

// mayBeMeantBy reports whether a branch may be the target of a pull request of which only the base's commit is known.
func (g git) mayBeMeantBy(ctx context.Context, commit, branch string) bool {
	isUnknown := !slices.Contains(g.branches(ctx), branch)
	return isUnknown || isUsualDefault(branch) || slices.Contains(g.branches(ctx, "--contains", commit), branch)
}

// branches lists the local and the remote ones that pass the filters of `git for-each-ref`.
func (g git) branches(ctx context.Context, filters ...string) (names []string) {
	// What git cannot list is taken not to be there.
	refs, _ := g.run(ctx, slices.Concat([]string{"for-each-ref", "--format=%(refname)"}, filters, []string{"refs/heads", "refs/remotes"})...)
	for ref := range strings.FieldsSeq(refs) {
		if name := branchOf(ref); name != "HEAD" {
			names = append(names, name)
		}
	}
	return names
}

// branchOf returns the name that the server has for the branch of a full reference, or nothing if it is no branch.
func branchOf(ref string) string {
	if name, isLocal := strings.CutPrefix(ref, "refs/heads/"); isLocal {
		return name
	}
	if withRemote, isRemote := strings.CutPrefix(ref, "refs/remotes/"); isRemote {
		_, name, _ := strings.Cut(withRemote, "/")
		return name
	}
	return ""
}

func isUsualDefault(branch string) bool { return branch == "main" || branch == "master" }
