package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/support/blame"
)

type lackingError struct{ error }

func (e *lackingError) Unwrap() error { return e.error }

// IsLacking reports whether an error says that git has something that is not on disk. The pull request may have changed it.
func IsLacking(err error) bool {
	_, found := errors.AsType[*lackingError](err)
	return found
}

func lacks(format string, arguments ...any) error {
	return &lackingError{blame.OnAccess(fmt.Errorf(format, arguments...))}
}

// Lacking says what either side is without, if anything. A program that has failed may have missed it.
func (b *Base) Lacking() error {
	const shown = 3
	byText := map[string]error{}
	for _, err := range b.lacking {
		byText[err.Error()] = err
	}
	var all []error
	for _, text := range slices.Sorted(maps.Keys(byText)) {
		all = append(all, byText[text])
	}
	return errors.Join(all[:min(shown, len(all))]...)
}

// LackingAt says how to get what is at a path without links, if it is not on disk although git has it.
func (b *Base) LackingAt(path string) error {
	if b == nil {
		return nil
	}
	return b.lacking[path]
}

// LackingIn says how to get the rest of a folder, if a sparse checkout has only a part of it.
func (b *Base) LackingIn(dir string) error {
	if b == nil {
		return nil
	}
	return b.incomplete[dir]
}

// findLacking goes through the index of the working tree, or of its submodule at dir.
func (b *Base) findLacking(ctx context.Context, dir string) error {
	entries, err := git{dir: filepath.Join(b.working, dir)}.entries(ctx)
	for _, e := range entries {
		switch path := filepath.Join(dir, e.path); {
		case e.skipped && !Exists(filepath.Join(b.working, path)):
			b.noteSparse(path)
		case e.isSubmodule():
			err = cmp.Or(err, b.checkSubmodule(ctx, path, e.object))
		}
	}
	return err
}

// noteSparse takes the first folder on the way to a file that is not checked out as lacking. It does so on both
// sides, as a pattern of a helmfile finds it only at the base.
func (b *Base) noteSparse(path string) {
	for !Exists(filepath.Join(b.working, filepath.Dir(path))) {
		path = filepath.Dir(path)
	}
	err := lacks("the sparse checkout leaves out %s; run `git sparse-checkout add %[1]s`, or `git sparse-checkout disable`", filepath.ToSlash(path))
	for _, top := range []string{b.working, b.root} {
		b.lacking[filepath.Join(top, path)], b.incomplete[filepath.Join(top, filepath.Dir(path))] = err, err
	}
}

// checkSubmodule refuses one that the pull request sets to a commit at which it is not checked out, as `git checkout`
// leaves a submodule where it was.
func (b *Base) checkSubmodule(ctx context.Context, path, commit string) error {
	dir := filepath.Join(b.working, path)
	if !isCheckout(dir) {
		if files, _ := os.ReadDir(dir); len(files) == 0 {
			b.lacking[dir] = notCheckedOut(path)
		}
		return nil
	}
	at, err := Head(ctx, dir)
	if isChanged := b.submodules[path] != commit; err == nil && isChanged && at != commit {
		return lacks("the submodule %s is checked out at %.7s, and the pull request has it at %.7s; run `git submodule update --init --recursive`, or `git add` it", path, at, commit)
	}
	return cmp.Or(err, b.findLacking(ctx, path))
}
