package checkout

import (
	"context"
	"path/filepath"
	"strings"
)

// exportSubmodule writes one that the repository at dir has. One that cannot be had is left for the release that needs
// it to tell of.
func (b *Base) exportSubmodule(ctx context.Context, parent store, dir string, submodule entry) error {
	path, commit := filepath.Join(dir, submodule.path), submodule.object
	b.submodules[path] = commit
	for _, candidate := range b.storesFor(ctx, parent, dir, submodule) {
		if _, err := (git{dir: b.root, gitDir: candidate.gitDir}).run(ctx, "cat-file", "-e", commit+"^{commit}"); err == nil {
			return b.export(ctx, candidate, path, commit)
		}
	}
	switch working := filepath.Join(b.working, path); {
	case isCheckout(working):
		b.lacking[filepath.Join(b.root, path)] = lacks("the submodule %s lacks the base's commit; run `git fetch origin %s` in it", path, commit)
	case Exists(working):
		b.lacking[filepath.Join(b.root, path)] = notCheckedOut(path)
	default:
		b.lacking[filepath.Join(b.root, path)] = lacks("this clone lacks the base's submodule %s; run `git submodule update --init` at the base, and check out the pull request again", path)
	}
	return nil
}

// storesFor returns those that may have the commit of a submodule of the base, which the pull request may have moved
// or removed: that of its path, that of its name, and those of all that are checked out.
func (b *Base) storesFor(ctx context.Context, parent store, dir string, submodule entry) (stores []store) {
	addCheckout := func(path string) {
		if at := filepath.Join(b.working, dir, path); isCheckout(at) {
			if found, err := storeOf(ctx, at); err == nil {
				stores = append(stores, found)
			}
		}
	}
	addCheckout(submodule.path)
	if name := submoduleNames(ctx, filepath.Join(b.root, dir))[submodule.path]; filepath.IsLocal(name) {
		gitDir := filepath.Join(parent.gitDir, "modules", name)
		stores = append(stores, store{gitDir: gitDir, commonDir: gitDir})
	}
	if !isCheckout(filepath.Join(b.working, dir, submodule.path)) {
		for path := range submoduleNames(ctx, filepath.Join(b.working, dir)) {
			if filepath.IsLocal(path) {
				addCheckout(path)
			}
		}
	}
	return stores
}

// submoduleNames returns those of a folder's .gitmodules, by their paths.
func submoduleNames(ctx context.Context, dir string) map[string]string {
	paths, _ := git{dir: dir}.settings(ctx, `^submodule\..*\.path$`, "--file", ".gitmodules") // Without the file there are none.
	names := map[string]string{}
	for key, path := range paths {
		names[filepath.FromSlash(path)] = strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path")
	}
	return names
}

func isCheckout(dir string) bool { return Exists(filepath.Join(dir, ".git")) }

func notCheckedOut(submodule string) error {
	return lacks("the submodule %s is not checked out; run `git submodule update --init --recursive`", submodule)
}
