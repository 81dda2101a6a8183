package checkout

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// store is where git keeps a repository or a submodule. The two folders differ only in a linked worktree.
type store struct{ gitDir, commonDir string }

// storeOf returns that of a checkout.
func storeOf(ctx context.Context, dir string) (store, error) {
	output, err := git{dir: dir}.run(ctx, "rev-parse", "--absolute-git-dir", "--git-common-dir")
	gitDir, commonDir, _ := strings.Cut(output, "\n")
	if !filepath.IsAbs(commonDir) {
		commonDir = filepath.Join(dir, commonDir)
	}
	return store{gitDir: gitDir, commonDir: commonDir}, err
}

// export writes a commit of the repository, or of its submodule at dir, as a fresh clone would have it: by the
// commit's own .gitattributes, and by the user's settings.
func (b *Base) export(ctx context.Context, from store, dir, commit string) error {
	working, to := filepath.Join(b.working, dir), filepath.Join(b.root, dir)
	g := git{dir: to, gitDir: from.gitDir, index: filepath.Join(to, ".git", "index")}
	if err := borrowObjects(filepath.Join(to, ".git"), from.commonDir, commit); err != nil {
		return err
	}
	filters, err := g.filters(ctx)
	if err == nil {
		err = g.checkOutUnfiltered(ctx, commit, filters)
	}
	if err != nil {
		return err
	}
	entries, err := g.entries(ctx)
	// A filter may need any other file: its script, or a key that git ignores.
	if err = cmp.Or(err, b.shareIgnored(ctx, dir), g.applyFilters(ctx, filters)); err != nil {
		return err
	}
	mayUseLFS := slices.ContainsFunc(entries, func(e entry) bool { return filepath.Base(e.path) == ".gitattributes" })
	for _, e := range entries {
		switch {
		case e.isSubmodule():
			err = cmp.Or(err, b.exportSubmodule(ctx, from, dir, e))
		case e.isLink():
			err = cmp.Or(err, b.keepInBase(filepath.Join(to, e.path)))
		case mayUseLFS:
			fillPointer(filepath.Join(to, e.path), filepath.Join(working, e.path), from.commonDir)
		}
	}
	return err
}

// filters returns the names of those that the user has set up for checkouts.
func (g git) filters(ctx context.Context) (names []string, _ error) {
	settings, err := g.settings(ctx, `^filter\..*\.(smudge|process)$`)
	for key := range settings {
		names = append(names, key[len("filter."):strings.LastIndex(key, ".")])
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// checkOutUnfiltered uses read-tree, which gets all that a clone without blobs lacks in one fetch.
func (g git) checkOutUnfiltered(ctx context.Context, commit string, filters []string) error {
	arguments := []string{"-c", "core.sparseCheckout=false"}
	for _, name := range filters {
		arguments = append(arguments, "-c", "filter."+name+".smudge=", "-c", "filter."+name+".process=", "-c", "filter."+name+".required=false")
	}
	_, err := g.run(ctx, append(arguments, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit)...)
	return err
}

// applyFilters writes the files that have a filter anew. Those of Git LFS are left to fillPointer.
func (g git) applyFilters(ctx context.Context, filters []string) error {
	for _, name := range slices.DeleteFunc(slices.Clone(filters), func(name string) bool { return name == "lfs" }) {
		paths, err := g.list(ctx, "ls-files", "-z", "--", ":(attr:filter="+name+")")
		for _, path := range paths {
			// Git passes over a file that is as it has written it.
			err = cmp.Or(err, os.Remove(filepath.Join(g.dir, path)))
		}
		// A command line has a limit.
		const pathsAtOnce = 100
		for some := range slices.Chunk(paths, pathsAtOnce) {
			if err == nil {
				_, err = g.run(ctx, append([]string{"-c", "core.sparseCheckout=false", "checkout-index", "--"}, some...)...)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keepInBase makes a link of the base that names a file of the checkout by its absolute path lead to the base's file.
func (b *Base) keepInBase(link string) error {
	target, _ := os.Readlink(link) // Where the system has no links, git writes a plain file.
	if !filepath.IsAbs(target) || b.Path(target) == filepath.Clean(target) {
		return nil
	}
	return cmp.Or(os.Remove(link), os.Symlink(b.Path(target), link))
}

// borrowObjects makes a repository of the private folder, as a helmfile may ask git for the commit or the top folder.
// The user's own does not learn of it.
func borrowObjects(dir, commonDir, commit string) error {
	const sha1Digits = 40
	config := ""
	if len(commit) > sha1Digits {
		config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	return cmp.Or(
		os.MkdirAll(filepath.Join(dir, "objects", "info"), 0o700), os.Mkdir(filepath.Join(dir, "refs"), 0o700),
		os.WriteFile(filepath.Join(dir, "objects", "info", "alternates"), []byte(filepath.Join(commonDir, "objects")+"\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "HEAD"), []byte(commit+"\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600))
}
