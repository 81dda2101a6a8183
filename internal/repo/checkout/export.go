package checkout

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// export writes a commit of the repository, or of its submodule at dir, as git would check it out there.
func (b *Base) export(ctx context.Context, dir, commit string) error {
	from, to := filepath.Join(b.working, dir), filepath.Join(b.root, dir)
	g := git{dir: from, index: filepath.Join(to, ".git", "index")}
	store, err := g.run(ctx, "rev-parse", "--git-common-dir")
	if err != nil {
		return err
	}
	if !filepath.IsAbs(store) {
		store = filepath.Join(from, store)
	}
	if err := borrowObjects(filepath.Join(to, ".git"), store, commit); err != nil {
		return err
	}
	for _, command := range [][]string{{"read-tree", "--no-recurse-submodules", commit}, {"checkout-index", "--all", "--prefix=" + to + separator}} {
		if _, err := g.run(ctx, append([]string{"-c", "core.sparseCheckout=false"}, command...)...); err != nil {
			return err
		}
	}
	entries, err := g.entries(ctx)
	usesLFS := slices.ContainsFunc(entries, func(e entry) bool { return filepath.Base(e.path) == ".gitattributes" })
	for _, e := range entries {
		if e.isSubmodule() {
			err = cmp.Or(err, b.exportSubmodule(ctx, filepath.Join(dir, e.path), e.object))
		}
	}
	for i := 0; usesLFS && i < len(entries); i++ {
		fillPointer(filepath.Join(to, entries[i].path), filepath.Join(from, entries[i].path), store)
	}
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
