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
	"strings"
)

// Base is the merge base of a pull request, in a private folder. Where there is none, a nil Base stands for the
// working tree.
type Base struct {
	// Ref is what the user has named, and Commit its merge base with HEAD.
	Ref, Commit string
	// root is the private folder, and working the top of the user's checkout.
	root, working string
	// ignored holds the folders of the checkout that git ignores.
	ignored []string
	// lacking says, for each submodule of either side that is not there, how to get it.
	lacking map[string]error
}

// Open puts the merge base of ref and HEAD into a folder that does not exist yet. The repository is that of the
// working folder, unless the path that the user names lies in another.
func Open(ctx context.Context, named, ref, into string) (*Base, error) {
	working := nearestRoot(physical("."))
	if _, inside := entered(working, named); !inside && Exists(named) {
		working = cmp.Or(nearestRoot(physical(named)), working)
	}
	if working == "" {
		return nil, errors.New("--base needs a git repository, and this folder is in none; run it in a clone")
	}
	b := &Base{Ref: ref, root: physical(into), working: working, lacking: map[string]error{}}
	var err error
	if b.Commit, err = (git{dir: working}).mergeBase(ctx, ref); err != nil {
		return nil, fmt.Errorf("--base: %w", err)
	}
	if err := cmp.Or(b.export(ctx, ".", b.Commit), b.findLacking(ctx), b.shareIgnored(ctx)); err != nil {
		return b, fmt.Errorf("cannot check out the base %s: %w", b.Commit, err)
	}
	return b, nil
}

// Path returns where the base has a path of either side. What lies outside the repository, or in a folder that git
// ignores, is the job's own and serves both sides.
func (b *Base) Path(path string) string {
	if b == nil {
		return path
	}
	relative, inside := b.relative(path)
	if !inside {
		path, _ = filepath.Abs(path)
		return path
	}
	atBase := filepath.Join(b.root, relative)
	if !Exists(atBase) && slices.ContainsFunc(b.ignored, func(folder string) bool { return Within(folder, relative) }) {
		return filepath.Join(b.working, relative)
	}
	return atBase
}

// Working returns where the working tree has a path of the base.
func (b *Base) Working(path string) string {
	if relative, inside := below(b.root, path); inside {
		return filepath.Join(b.working, relative)
	}
	return path
}

func (b *Base) relative(path string) (string, bool) {
	if relative, inside := entered(b.root, path); inside {
		return relative, true
	}
	return entered(b.working, path)
}

// Plain returns a text with the paths of both sides as they count from the top of the repository.
func (b *Base) Plain(text string) string {
	return strings.NewReplacer(b.root+separator, "", b.working+separator, "", b.root, ".", b.working, ".").Replace(text)
}

// Lacking says which submodules either side is without, if any. A program that has failed may have missed them.
func (b *Base) Lacking() error {
	var all []error
	for _, path := range slices.Sorted(maps.Keys(b.lacking)) {
		all = append(all, b.lacking[path])
	}
	return errors.Join(all...)
}

// LackingAt says how to get the submodule at a path without links, if it is one that is not there.
func (b *Base) LackingAt(path string) error {
	if b == nil {
		return nil
	}
	return b.lacking[path]
}

func (b *Base) findLacking(ctx context.Context) error {
	if !Exists(filepath.Join(b.working, ".gitmodules")) {
		return nil
	}
	entries, err := git{dir: b.working}.entries(ctx)
	for _, e := range entries {
		if !e.isSubmodule() {
			continue
		}
		path := filepath.Join(b.working, e.path)
		if files, _ := os.ReadDir(path); len(files) == 0 {
			b.lacking[path] = notCheckedOut(e.path)
		}
	}
	return err
}

func notCheckedOut(submodule string) error {
	return fmt.Errorf("the submodule %s is not checked out; run `git submodule update --init --recursive`", submodule)
}

// Build products can be large, and are no values files.
const maxSharedBytes = 1 << 20

// shareIgnored copies the files that git ignores, such as decrypted values, for programs that read the base themselves.
func (b *Base) shareIgnored(ctx context.Context) error {
	paths, err := git{dir: b.working}.list(ctx, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
	for _, path := range paths {
		from, to := filepath.Join(b.working, path), filepath.Join(b.root, path)
		info, missing := os.Lstat(from)
		switch {
		case missing != nil || Exists(to) || IsFetched(path):
		case info.IsDir():
			b.ignored = append(b.ignored, filepath.Clean(path))
		// A link of the base may stand where the working tree has a folder.
		case info.Mode().IsRegular() && info.Size() <= maxSharedBytes && physical(to) == to:
			_ = copyFile(from, to) // What cannot be read is then missing on both sides.
		}
	}
	return err
}

// IsFetched reports whether `helm dependency build` writes files of this name. Each side gets its own.
func IsFetched(path string) bool {
	isArchive := filepath.Base(filepath.Dir(path)) == "charts" && filepath.Ext(path) == ".tgz"
	return isArchive || filepath.Base(path) == "Chart.lock" || filepath.Base(path) == "requirements.lock"
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err = cmp.Or(err, os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o600)
}
