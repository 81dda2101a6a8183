// Package source says what is to be deployed, as units. Each place in which that can be written down has a folder here.
package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
)

// Release is one of a list or a helmfile, as the arguments of `upgrade`. The package cmdline makes a Unit of it.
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
	// Wrapper is the tool that runs Helm for it, or nil.
	Wrapper Wrapper

	// Fetched says that the source has downloaded or made the chart. BuildsDependencies says that it has left
	// `helm dependency build` to the loader.
	Fetched, BuildsDependencies bool

	// The rest is for a Listing. An Outline has no Args but those that name it, and a Chart only if that is on disk.
	Outline bool
	// Inputs stands for all that the release is made from and does not show. An outline with none may have changed.
	Inputs string
	// Unselected says that a selector leaves it out.
	Unselected bool
	// Doubts are told even if it is skipped.
	Doubts []side.Unchecked
	// Err says why it cannot be planned.
	Err error
}

// Wrapper is a tool that deploys by running Helm's command line, and does more around it.
type Wrapper interface {
	Around(commandLine deploy.Deployer) deploy.Deployer
}

// Listing is the releases of one side of a pull request.
type Listing struct {
	Releases []Release
	// Complete returns the outlines at these positions as whole releases.
	Complete func(ctx context.Context, positions []int) []Release
	// Broken says, by environment, why releases could not be listed.
	Broken map[string]error
	// Empty holds the environments, or the one without a name, in which no release is selected.
	Empty []string
}

// Checkout is the state of the repository that a source is read from.
type Checkout struct {
	// Base is nil for the working tree.
	Base *checkout.Base
	// Guard is nil unless the files may be a stranger's.
	Guard *checkout.Guard
	// Private makes a folder that only this user can read, and that lasts as long as the run.
	Private func() (string, error)
}

// Lacks reports whether this is the base, and a path of the working tree is not there yet.
func (c Checkout) Lacks(path string) bool {
	if c.Base == nil {
		return false
	}
	// What lies in a submodule that is not there may well exist.
	path = c.Base.Path(path)
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist) && c.Guard.Check(path, "") == nil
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
