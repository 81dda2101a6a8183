package checkout

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// export writes a commit of the repository, or of its submodule at dir, as git would check it out there.
func (b *Base) export(ctx context.Context, dir, commit string) error {
	indexed, err := b.index(ctx, dir, commit)
	if err != nil {
		return err
	}
	return b.write(ctx, indexed, nil)
}

// exported is a repository in the private folder that has its index, and no files yet.
type exported struct {
	git        git
	dir, store string
}

func (b *Base) index(ctx context.Context, dir, commit string) (_ exported, err error) {
	from, to := filepath.Join(b.working, dir), filepath.Join(b.root, dir)
	e := exported{git: git{dir: from, index: filepath.Join(to, ".git", "index")}, dir: dir}
	if e.store, err = e.git.run(ctx, "rev-parse", "--git-common-dir"); err != nil {
		return e, err
	}
	if !filepath.IsAbs(e.store) {
		e.store = filepath.Join(from, e.store)
	}
	if err = borrowObjects(filepath.Join(to, ".git"), e.store, commit); err == nil {
		_, err = e.git.run(ctx, "-c", "core.sparseCheckout=false", "read-tree", "--no-recurse-submodules", commit)
	}
	return e, err
}

// write leaves out the files that are known to be the same in the working tree.
func (b *Base) write(ctx context.Context, repository exported, known *changes) (err error) {
	g, dir := repository.git, repository.dir
	from, to := g.dir, filepath.Join(b.root, dir)
	var entries []entry
	if known != nil {
		entries = slices.Clone(known.files)
	} else if entries, err = g.entries(ctx); err != nil {
		return err
	}
	usesLFS := slices.ContainsFunc(entries, func(e entry) bool { return filepath.Base(e.path) == ".gitattributes" })
	entries = slices.DeleteFunc(entries, func(e entry) bool { return known.same(e.path) })
	if err := g.checkOut(ctx, entries, to); err != nil {
		return err
	}
	for _, e := range entries {
		if e.isSubmodule() {
			err = cmp.Or(err, b.exportSubmodule(ctx, filepath.Join(dir, e.path), e.object))
		}
	}
	for i := 0; usesLFS && i < len(entries); i++ {
		fillPointer(filepath.Join(to, entries[i].path), filepath.Join(from, entries[i].path), repository.store)
	}
	return err
}

func (g git) checkOut(ctx context.Context, entries []entry, to string) error {
	var paths strings.Builder
	for _, e := range entries {
		paths.WriteString(filepath.ToSlash(e.path) + "\x00")
	}
	g.input = paths.String()
	_, err := g.run(ctx, "-c", "core.sparseCheckout=false", "checkout-index", "--prefix="+to+separator, "-z", "--stdin")
	return err
}

// borrowObjects makes a repository of the private folder, as a helmfile may ask git for the commit or the top folder.
// The user's own does not learn of it.
func borrowObjects(dir, store, commit string) error {
	const sha1Digits = 40
	config := ""
	if len(commit) > sha1Digits {
		config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	return cmp.Or(
		os.MkdirAll(filepath.Join(dir, "objects", "info"), 0o700), os.Mkdir(filepath.Join(dir, "refs"), 0o700),
		os.WriteFile(filepath.Join(dir, "objects", "info", "alternates"), []byte(filepath.Join(store, "objects")+"\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "HEAD"), []byte(commit+"\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600))
}

// exportSubmodule leaves one that cannot be had for the release that needs it to tell of.
func (b *Base) exportSubmodule(ctx context.Context, dir, commit string) error {
	working := filepath.Join(b.working, dir)
	if !Exists(filepath.Join(working, ".git")) {
		b.lacking[filepath.Join(b.root, dir)] = notCheckedOut(dir)
	} else if _, err := (git{dir: working}).run(ctx, "cat-file", "-e", commit+"^{commit}"); err != nil {
		b.lacking[filepath.Join(b.root, dir)] = fmt.Errorf("the submodule %s lacks the base's commit; run `git fetch origin %s` in it", dir, commit)
	} else {
		return b.export(ctx, dir, commit)
	}
	return nil
}
