package repo

import (
	"path"
	"path/filepath"
)

// MarkRead records that something was made from a file, or from a whole folder, by its absolute path.
func (r *Repository) MarkRead(at string) {
	if base := r.guard.Base; base != nil && r.remotes != nil {
		r.remotes.read.Store(filepath.ToSlash(base.Plain(at)), true)
	}
}

// WasRead reports whether either side of a pull request has read a file, whose name counts from the top of the checkout.
func (r *Remotes) WasRead(name string) bool {
	for ; ; name = path.Dir(name) {
		if _, found := r.read.Load(name); found || path.Dir(name) == name {
			return found
		}
	}
}
