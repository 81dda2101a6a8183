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
	// Absent says that the release is to be uninstalled.
	Absent bool
	// Needs holds the positions of the releases that are deployed before this one.
	Needs []int
}

// Resolve returns the path as counted from the release's folder. What is not there, and does not start
// with a dot, stays as it is: it may be a URL or repo/name.
func (r Release) Resolve(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	resolved, err := filepath.Abs(filepath.Join(r.Dir, path))
	_, missing := os.Stat(resolved)
	mayBeReference := missing != nil && !strings.HasPrefix(path, ".")
	if err != nil || mayBeReference {
		return path
	}
	return resolved
}

// UnknownNeedError says that a release needs one that is not in the batch.
type UnknownNeedError struct{ Release, Need string }

func (e *UnknownNeedError) Error() string {
	return fmt.Sprintf("the release %s needs %q, and there is no such release; add it, or correct the name", e.Release, e.Need)
}
