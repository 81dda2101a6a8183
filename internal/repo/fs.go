package repo

import (
	"io/fs"
	"os"
)

// Open makes the repository an fs.FS.
func (r *Repository) Open(name string) (fs.File, error) {
	at, err := r.Path(name)
	if err != nil {
		return nil, err
	}
	r.MarkRead(at)
	file, err := os.Open(at)
	if err != nil {
		return nil, Named(err, name)
	}
	return file, nil
}

// ReadDir is List, by the name that an fs.ReadDirFS has for it.
func (r *Repository) ReadDir(name string) ([]fs.DirEntry, error) { return r.List(name) }
