package checkout

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Root returns the top of the repository that holds a path, or nothing.
func Root(path string) string { return nearestRoot(physical(path)) }

// Remotes returns the URLs of a repository's remotes, as they are written and as git rewrites them.
func Remotes(ctx context.Context, dir string) ([]string, error) {
	g := git{dir: dir}
	written, err := g.run(ctx, "config", "--get-regexp", `^remote\..*\.(push)?url$`)
	if saysNo(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	rewritten, err := g.run(ctx, "remote", "--verbose")
	var urls []string
	for line := range strings.Lines(written + "\n" + rewritten) {
		if fields := strings.Fields(line); len(fields) > 1 {
			urls = append(urls, fields[1])
		}
	}
	return urls, err
}

// Refs returns the commit of each reference of the repository at a URL or a path, by its full name.
func Refs(ctx context.Context, url string) (map[string]string, error) {
	output, err := git{}.run(ctx, "ls-remote", "--end-of-options", url)
	refs := map[string]string{}
	for line := range strings.Lines(output) {
		// An annotated tag is followed by its commit.
		commit, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		refs[strings.TrimSuffix(name, "^{}")] = commit
	}
	return refs, err
}

// Clone checks out one commit, which may be abbreviated, in a folder that does not exist yet. It returns the commit in full.
func Clone(ctx context.Context, url, commit, into string, submodules bool) (string, error) {
	if err := os.MkdirAll(into, 0o700); err != nil {
		return "", err
	}
	g := git{dir: into}
	for _, command := range [][]string{{"init", "--quiet", "--template="}, {"remote", "add", "--", "origin", url}} {
		if _, err := g.run(ctx, command...); err != nil {
			return "", err
		}
	}
	// Not every server gives a single commit, and none knows an abbreviated one.
	if _, err := g.run(ctx, "fetch", "--quiet", "--no-tags", "--depth=1", "--end-of-options", "origin", commit); err != nil {
		if _, err := g.run(ctx, "fetch", "--quiet", "--tags", "origin"); err != nil {
			return "", err
		}
	}
	commit, err := g.run(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{commit}")
	if err == nil {
		_, err = g.run(ctx, "-c", "core.autocrlf=false", "checkout", "--quiet", "--detach", commit)
	}
	if err == nil && submodules && Exists(filepath.Join(into, ".gitmodules")) {
		_, err = g.run(ctx, "submodule", "--quiet", "update", "--init", "--recursive", "--checkout")
	}
	return commit, err
}

// Physical makes a path absolute, and follows the links of as much of it as exists.
func Physical(path string) string { return physical(path) }

// Head returns the commit that a checkout is at.
func Head(ctx context.Context, dir string) (string, error) {
	return git{dir: dir}.run(ctx, "rev-parse", "--verify", "HEAD")
}

// Committable lists the files and submodules that `git add --all` would leave in the index.
func Committable(ctx context.Context, dir string) ([]string, error) {
	return git{dir: dir}.list(ctx, "ls-files", "--cached", "--others", "--exclude-standard", "-z")
}
