package checkout

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// More than this is a build product, such as node_modules.
const maxCopiedFiles, maxCopiedBytes = 1000, 16 << 20

// shareIgnored gives the base what git ignores in the checkout at dir, such as decrypted values. It gets copies where
// it can, as a helmfile's hooks may write to them on each side.
func (b *Base) shareIgnored(ctx context.Context, dir string) error {
	if !isCheckout(filepath.Join(b.working, dir)) {
		return nil
	}
	paths, err := git{dir: filepath.Join(b.working, dir)}.list(ctx, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
	for _, path := range paths {
		if path = filepath.Join(dir, path); !b.isSubchartOrLock(path) {
			err = cmp.Or(err, b.share(path))
		}
	}
	return err
}

// isSubchartOrLock reports whether `helm dependency build` writes a path for a chart of the base. Each side gets its own.
func (b *Base) isSubchartOrLock(path string) bool {
	for ; path != "."; path = filepath.Dir(path) {
		isBuilt := filepath.Base(path) == "charts" || isLock(path)
		if isBuilt && Exists(filepath.Join(b.root, filepath.Dir(path), "Chart.yaml")) {
			return true
		}
	}
	return false
}

func (b *Base) share(path string) error {
	names, notCopyable := copyable(b.working, path)
	if notCopyable != nil {
		if !b.isFree(path) {
			return nil
		}
		b.linked = append(b.linked, filepath.Join(b.working, path))
		// Where the system has no links, only programs that read the base themselves go without it.
		_ = link(filepath.Join(b.working, path), filepath.Join(b.root, path))
		return nil
	}
	for _, name := range names {
		from, to := filepath.Join(b.working, name), filepath.Join(b.root, name)
		target, notLink := os.Readlink(from)
		var err error
		switch {
		case !b.isFree(name):
		case notLink != nil:
			err = copyFile(from, to)
		case filepath.IsAbs(target):
			err = link(b.Path(target), to)
		default:
			err = link(b.Path(filepath.Join(filepath.Dir(from), target)), to)
		}
		// What cannot be read is missing on both sides.
		if err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// isFree reports whether the base has nothing at a path, and neither a file nor a link where that needs a folder.
func (b *Base) isFree(path string) bool {
	to := filepath.Join(b.root, path)
	_, err := os.Lstat(to)
	return errors.Is(err, fs.ErrNotExist) && physical(to) == to
}

// copyable lists the files and links at a path below top. It fails for too many, and for a repository or a pipe among them.
func copyable(top, path string) (names []string, _ error) {
	var size int64
	err := filepath.Walk(filepath.Join(top, path), func(at string, info fs.FileInfo, err error) error {
		switch {
		case err != nil:
			return err
		case info.Name() == ".git", info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0:
			return errors.ErrUnsupported
		case info.IsDir():
			return nil
		}
		name, _ := below(top, at)
		if names, size = append(names, name), size+info.Size(); len(names) > maxCopiedFiles || size > maxCopiedBytes {
			return errors.ErrUnsupported
		}
		return nil
	})
	return names, err
}

// Links reports whether a path of the working tree is one that the base has a link to.
func (b *Base) Links(path string) bool {
	return b != nil && slices.ContainsFunc(b.linked, func(linked string) bool { return Within(linked, path) })
}

// IsFetched reports whether `helm dependency build` writes files of this name.
func IsFetched(path string) bool {
	isArchive := filepath.Base(filepath.Dir(path)) == "charts" && filepath.Ext(path) == ".tgz"
	return isArchive || isLock(path)
}

func isLock(path string) bool {
	return filepath.Base(path) == "Chart.lock" || filepath.Base(path) == "requirements.lock"
}

func link(target, at string) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(at), 0o700), os.Symlink(target, at))
}

// copyFile keeps a program one that can be run.
func copyFile(from, to string) error {
	info, missing := os.Stat(from)
	data, err := os.ReadFile(from)
	if err = cmp.Or(missing, err, os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o600|info.Mode()&0o100)
}
