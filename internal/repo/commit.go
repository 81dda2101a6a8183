package repo

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
)

// Head returns the commit, also that of the working tree, or nothing for a folder outside git.
func (r *Repository) Head(ctx context.Context) string {
	if r.Commit != "" {
		return r.Commit
	}
	commit, _ := r.head.Get("", func() (string, error) { return checkout.Head(ctx, r.Root) })
	return commit
}

// Committable returns the names of all files, sorted, but for those that git ignores and so no deployer sees.
func (r *Repository) Committable(ctx context.Context) ([]string, error) {
	if !checkout.Exists(filepath.Join(r.Root, ".git")) {
		return r.Files(".")
	}
	listed, err := checkout.Committable(ctx, r.Root)
	var files []string
	for i := 0; err == nil && i < len(listed); i++ {
		at := filepath.Join(r.Root, listed[i])
		switch info, deleted := os.Lstat(at); {
		case deleted != nil:
			// What a sparse checkout leaves out still counts, and stops those who read it.
			if _, lacking := r.Path(listed[i]); checkout.IsLacking(lacking) {
				files = append(files, listed[i])
			}
		case info.IsDir():
			// A submodule that is not there stops only those who read from it.
			below, _ := r.Files(listed[i])
			files = append(files, below...)
		case r.mayRead(at):
			files = append(files, listed[i])
		}
	}
	slices.Sort(files)
	return slices.Compact(files), err
}
