package gitops

import "path/filepath"

// Below returns a folder of the side's own repository as a repository by itself.
func (r *Repositories) Below(dir string) *Repository { return r.folder(filepath.Join(r.working, dir)) }
