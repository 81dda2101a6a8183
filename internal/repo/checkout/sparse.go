package checkout

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// OpenSparse is Open for a run that starts no program in the base. It checks out only what may differ from the working
// tree. The rest is read there, through Unchanged and ReadDir, or is copied when Path or a Guard is asked for it.
func OpenSparse(ctx context.Context, named, ref, into string) (*Base, error) {
	b, err := find(ctx, named, ref, into)
	if err != nil {
		return nil, err
	}
	var top exported
	err = parallel.All(
		func() (err error) {
			b.changes, err = git{dir: b.working}.changesSince(ctx, b.Commit)
			return err
		},
		func() (err error) {
			top, err = b.index(ctx, ".", b.Commit)
			return err
		})
	if err == nil {
		err = cmp.Or(b.write(ctx, top, b.changes), b.findLacking(ctx), b.shareIgnored(ctx))
	}
	if err == nil {
		err = cmp.Or(b.makeFolders(), b.fillLinked(), b.fillIgnoreFiles())
	}
	return b, b.failed(err)
}

// makeFolders makes those that differ only by what the working tree adds to them.
func (b *Base) makeFolders() (err error) {
	for dir := range b.changes.above {
		if files := b.changes.below(dir); len(files) > 0 && files[0].path != dir {
			err = cmp.Or(err, os.MkdirAll(filepath.Join(b.root, dir), 0o700))
		}
	}
	return err
}

// fillIgnoreFiles lets git tell the ignored files that the base has been given from its own.
func (b *Base) fillIgnoreFiles() (err error) {
	for _, e := range b.changes.files {
		if b.changes.hasUntracked && filepath.Base(e.path) == ".gitignore" {
			err = cmp.Or(err, b.fill(filepath.Join(b.root, e.path)))
		}
	}
	return err
}

// fillLinked copies all that a link leads to, as the system follows links without asking.
func (b *Base) fillLinked() error {
	guard := &Guard{Base: b}
	return filepath.WalkDir(b.root, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.Type()&fs.ModeSymlink == 0 {
			return err
		}
		at, refused := guard.follow(place{}, path)
		if refused != nil {
			return nil //nolint:nilerr // Whoever meets the link tells of it.
		}
		return b.fill(at.path)
	})
}

// Unchanged returns where the working tree has a clean, absolute path of either side, if both are sure to have the same
// file or folder there. No link lies in it or on the way to it, and git tracks all of it.
func (b *Base) Unchanged(path string) (string, bool) {
	if b == nil || b.changes == nil {
		return "", false
	}
	relative, inside := strings.CutPrefix(path, b.root+separator)
	if !inside {
		relative, inside = strings.CutPrefix(path, b.working+separator)
	}
	if !inside || !b.changes.same(relative) {
		return "", false
	}
	return b.working + separator + relative, true
}

// FilesIn returns the files below a folder that is Unchanged, as they count from there, with slashes. It asks no disk.
func (b *Base) FilesIn(dir string) (names []string) {
	relative, _ := strings.CutPrefix(dir, b.working+separator)
	for _, e := range b.changes.below(relative) {
		if name, isBelow := strings.CutPrefix(e.path, relative+separator); isBelow {
			names = append(names, filepath.ToSlash(name))
		}
	}
	return names
}

// Differing returns the files that may differ from a sparse base, by their paths in the working tree, sorted.
func (b *Base) Differing() (paths []string) {
	if b == nil || b.changes == nil {
		return nil
	}
	for _, path := range slices.Sorted(maps.Keys(b.changes.differs)) {
		path = filepath.Join(b.working, path)
		if info, missing := os.Lstat(path); missing != nil || info.Mode().IsRegular() {
			paths = append(paths, path)
		}
	}
	return paths
}

// Holds reports whether an absolute path lies in the base's folder.
func (b *Base) Holds(path string) bool { return b != nil && Within(b.root, path) }

// Has is Exists for a path of Place.
func (b *Base) Has(path string) bool {
	_, same := b.Unchanged(path)
	return same || Exists(path)
}

// LackingAt says how to get the submodule at a path without links, if it is one that is not there.
func (b *Base) LackingAt(path string) error {
	if b == nil {
		return nil
	}
	return b.lacking[path]
}

// ReadDir is os.ReadDir, with what is not checked out.
func (b *Base) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if err != nil || !b.Holds(dir) || b.changes == nil {
		return entries, err
	}
	if relative, _ := below(b.root, dir); !b.changes.above[relative] {
		return entries, nil
	}
	isSame := func(file fs.DirEntry) bool {
		_, same := b.Unchanged(filepath.Join(dir, file.Name()))
		return same
	}
	entries = slices.DeleteFunc(entries, isSame)
	working, _ := os.ReadDir(b.Working(dir)) // Where the working tree has no such folder, nothing is the same.
	entries = append(entries, slices.DeleteFunc(working, func(file fs.DirEntry) bool { return !isSame(file) })...)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

// fill copies the files at or below a path of the base that are not checked out.
func (b *Base) fill(path string) (err error) {
	if b == nil || b.changes == nil {
		return nil
	}
	relative, inside := below(b.root, path)
	if !inside {
		return nil
	}
	for _, e := range b.changes.below(relative) {
		if b.changes.same(e.path) {
			_, failure := b.copies.Get(e.path, func() (bool, error) {
				return true, copyFile(filepath.Join(b.working, e.path), filepath.Join(b.root, e.path))
			})
			err = cmp.Or(err, failure)
		}
	}
	return b.failed(err)
}
