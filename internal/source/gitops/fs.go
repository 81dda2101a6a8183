package gitops

import (
	"io/fs"
	"os"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
)

// Scratch returns an empty private folder as a repository, for the caller to fill before it is read.
func (r *Repositories) Scratch() (*Repository, error) {
	dir, err := r.shared.newFolder()
	return &Repository{Root: checkout.Physical(dir), guard: &checkout.Guard{}}, err
}

// FS returns the repository as a file system, which is also an fs.StatFS and an fs.ReadDirFS.
func (r *Repository) FS() fs.FS { return files{r} }

type files struct{ *Repository }

func (f files) Open(name string) (fs.File, error) {
	at, err := f.Path(name)
	if err != nil {
		return nil, err
	}
	f.reads(at)
	file, err := os.Open(at)
	if err != nil {
		return nil, named(err, name)
	}
	return file, nil
}

func (f files) ReadDir(name string) ([]fs.DirEntry, error) { return f.List(name) }
