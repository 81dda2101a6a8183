package checkout

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
)

// Changed returns the wanted files that the pull request adds, removes or edits, sorted. Their names count from the top.
func (b *Base) Changed(ctx context.Context, isWanted func(name string) bool) ([]string, error) {
	old, oldErr := Committable(ctx, b.root)
	next, err := Committable(ctx, b.working)
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(old, next))))
	return slices.DeleteFunc(names, func(name string) bool { return !isWanted(name) || !b.Differs(filepath.Join(b.working, name)) }), cmp.Or(oldErr, err)
}

// Renamed returns the paths of the working tree's files that git takes to have had other names at the base.
func (b *Base) Renamed(ctx context.Context) ([]string, error) {
	paths, err := git{dir: b.working}.list(ctx, "diff-index", "--find-renames", "--diff-filter=R", "--name-only", "-z", b.Commit)
	for i, name := range paths {
		paths[i] = filepath.Join(b.working, name)
	}
	return paths, err
}

// Differs reports whether a regular file of the working tree has other content at the base, or is on one side only.
func (b *Base) Differs(path string) bool {
	atBase := b.Path(path)
	if atBase == path {
		return false
	}
	old, wasThere := regularFile(atBase)
	next, isThere := regularFile(path)
	return wasThere != isThere || !bytes.Equal(old, next)
}

func regularFile(path string) (content []byte, found bool) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	content, err := os.ReadFile(path)
	return content, err == nil
}
