// Package repo gives the working tree, the base, or a commit of any git repository as files, and records which were read.
package repo

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

// Repository is a folder that no path leaves. Names count from its top, with or without a leading slash, and what is
// missing is an fs.ErrNotExist. It is safe for concurrent use.
type Repository struct {
	// Root is absolute, and has no links in it.
	Root string
	// Commit is that of a clone or of the base, and empty for the working tree. Tag is the one that a range has picked.
	Commit, Tag string

	guard *checkout.Guard
	// remotes has the record of what is read. It is nil but for a folder of a side.
	remotes *Remotes
	folders memo.Map[string, string]
	digests memo.Map[string, string]
	head    memo.Map[string, string]
}

// Folder returns one that the run itself has made or downloaded as a repository.
func Folder(dir string) *Repository {
	return &Repository{Root: checkout.Physical(dir), guard: &checkout.Guard{}}
}

// Guard judges the paths and links of those who read below Root by themselves.
func (r *Repository) Guard() *checkout.Guard { return r.guard }

// Path returns the absolute path of a name, with its links followed. It need not exist.
func (r *Repository) Path(name string) (string, error) {
	return r.resolve(path.Clean(strings.TrimLeft(name, "/")))
}

func (r *Repository) resolve(name string) (string, error) {
	if name == "." {
		return r.Root, nil
	}
	if !filepath.IsLocal(name) {
		return "", &checkout.RefusedError{Name: name, Reason: checkout.Leaves}
	}
	dir, err := r.folders.Get(path.Dir(name), func() (string, error) { return r.resolve(path.Dir(name)) })
	if err != nil {
		return "", err
	}
	at := filepath.Join(dir, path.Base(name))
	if err := r.guard.Base.LackingAt(at); err != nil {
		return "", err
	}
	info, missing := os.Lstat(at)
	isLink := missing == nil && info.Mode()&fs.ModeSymlink != 0
	if isLink {
		if at, err = filepath.EvalSymlinks(at); err != nil {
			return "", fmt.Errorf("the link %s leads nowhere: %w", name, fs.ErrNotExist)
		}
	}
	refused := &checkout.RefusedError{Name: name, IsLink: isLink}
	relative, _ := filepath.Rel(r.Root, at)
	if base := r.guard.Base; !filepath.IsLocal(relative) && base.Links(at) {
		relative, _ = filepath.Rel(base.Working(r.Root), at)
	}
	switch {
	case !filepath.IsLocal(relative):
		refused.Reason = checkout.Leaves
	case slices.ContainsFunc(strings.Split(relative, string(filepath.Separator)), isGit):
		refused.Reason = checkout.EntersGit
	case missing == nil && info.IsDir():
		// A link may lead to a submodule that is not there.
		return at, r.guard.Base.LackingAt(at)
	case missing != nil || r.mayRead(at):
		return at, nil //nolint:nilerr // Whoever reads the file tells of one that is missing.
	default:
		refused.Reason = checkout.Untracked
	}
	return "", refused
}

func isGit(name string) bool { return strings.EqualFold(name, ".git") }

// mayRead reports whether a file may be read, where only those that git tracks may.
func (r *Repository) mayRead(path string) bool {
	if !r.guard.TrackedOnly {
		return true
	}
	if tracked, err := r.guard.Tracks(path); err == nil && tracked {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Stat describes a file or a folder, with its links followed.
func (r *Repository) Stat(name string) (fs.FileInfo, error) {
	at, err := r.Path(name)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(at)
	return info, Named(err, name)
}

// The largest files of manifests, those of CRDs, have a few MiB.
const maxFileMiB = 64

// Text returns the text of a file, without a byte order mark.
func (r *Repository) Text(name string) (string, error) {
	at, err := r.Path(name)
	if err != nil {
		return "", err
	}
	r.MarkRead(at)
	text, err := textfile.ReadUpTo(at, maxFileMiB)
	if strings.HasPrefix(text, "version https://git-lfs") {
		err = cmp.Or(err, r.guard.RefusePointer(at))
	}
	return text, Named(err, name)
}

// List returns what a folder holds, in the order of the names, without .git and what may not be read as git does not
// track it. Links are not followed.
func (r *Repository) List(name string) ([]fs.DirEntry, error) {
	at, err := r.Path(name)
	if err = cmp.Or(err, r.guard.Base.LackingIn(at)); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(at)
	for i, entry := range entries {
		if base := r.guard.Base; entry.Type() == fs.ModeSymlink && base != nil {
			// The base's link to what git ignores is shown as what it stands for.
			inWorking := base.Working(filepath.Join(at, entry.Name()))
			if info, err := os.Lstat(inWorking); err == nil && base.Links(inWorking) {
				entries[i] = fs.FileInfoToDirEntry(info)
			}
		}
	}
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		isUntracked := !entry.IsDir() && !r.mayRead(filepath.Join(at, entry.Name()))
		return isUntracked || isGit(entry.Name())
	}), Named(err, name)
}

// Files returns the names of all files and links below a folder, as they count from the top, in the order of a walk.
func (r *Repository) Files(name string) ([]string, error) {
	entries, err := r.List(name)
	var files []string
	for i := 0; err == nil && i < len(entries); i++ {
		below := []string{path.Join(strings.TrimLeft(name, "/"), entries[i].Name())}
		if entries[i].IsDir() {
			below, err = r.Files(below[0])
		}
		files = append(files, below...)
	}
	return files, err
}

// Digest stands for the content of a file, or of a folder with all that it holds. What is missing has one too.
func (r *Repository) Digest(name string) (string, error) { return r.digest(name, nil) }

func (r *Repository) digest(name string, above []string) (string, error) {
	at, err := r.Path(name)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(at)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "missing", nil
	case err != nil:
		return "", Named(err, name)
	case !info.IsDir():
		r.MarkRead(at)
		return r.digests.Get(at, func() (string, error) {
			data, err := os.ReadFile(at)
			return fmt.Sprintf("%x", sha256.Sum256(data)), Named(err, name)
		})
	case slices.Contains(above, at):
		return "", fmt.Errorf("the link %s leads in a circle", name)
	}
	entries, err := r.List(name)
	hash := sha256.New()
	for i := 0; err == nil && i < len(entries); i++ {
		var digest string
		digest, err = r.digest(path.Join(name, entries[i].Name()), append(above, at))
		fmt.Fprintf(hash, "%q %s\n", entries[i].Name(), digest)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// Named puts a file's name in the place of its path, which differs between the sides.
func Named(err error, name string) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", name, failure.Err)
	}
	return err
}
