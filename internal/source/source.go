// Package source says what a batch takes from wherever its releases are written down. Each such place has
// a folder here.
package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Release is one release of a batch, as the arguments of `upgrade`.
type Release struct {
	Name, Chart string
	// Args are flags. Their paths, and the chart's, count from Dir.
	Args []string
	Dir  string
	// Environment is the helmfile's, if one was named.
	Environment string
	// Absent says that the release is to be uninstalled.
	Absent bool
	// Needs holds the positions of the releases that are deployed before this one.
	Needs []int
}

// Path returns the absolute path of a file, as counted from the release's folder.
func (r Release) Path(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	if resolved, err := filepath.Abs(filepath.Join(r.Dir, path)); err == nil {
		return resolved
	}
	return filepath.Join(r.Dir, path)
}

// Reference is Path for what may also be a URL or repo/name: if it is not there, and does not start with
// a dot, it stays as it is.
func (r Release) Reference(name string) string {
	if _, missing := os.Stat(r.Path(name)); missing != nil && !strings.HasPrefix(name, ".") {
		return name
	}
	return r.Path(name)
}

// UnknownNeedError says that a release needs one that is not in the batch.
type UnknownNeedError struct{ Release, Need string }

func (e *UnknownNeedError) Error() string {
	return fmt.Sprintf("the release %s needs %q, and there is no such release; add it, or correct the name", e.Release, e.Need)
}
