package cmd

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// namedPaths returns the arguments of a command line, and the values of the flags that name a source.
func namedPaths(given *pflag.FlagSet) []string {
	paths := slices.Clone(given.Args())
	for _, name := range []string{"helmfile", "flux", "argocd"} {
		if flag := given.Lookup(name); flag != nil {
			paths = append(paths, flag.Value.(pflag.SliceValue).GetSlice()...)
		}
	}
	return paths
}

// targetsOf returns the absolute paths of a batch's lists, helmfiles and clusters. Any other command has none.
func targetsOf(command *cobra.Command) (paths []string) {
	if command.Name() != "batch" {
		return nil
	}
	for _, path := range namedPaths(command.Flags()) {
		if path = (source.Release{}).Path(path); !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// targetName is an absolute path as it counts from the top of its repository, or else from the working folder. So it is
// the same in each clone, and wherever in that the command runs.
func targetName(path string) string {
	from, _ := os.Getwd()
	for dir := from; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if fileExists(filepath.Join(dir, ".git")) {
			from = dir
			break
		}
	}
	if relative, err := filepath.Rel(from, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return filepath.ToSlash(path)
}

// underName gives the plans of one of several targets its name, or the error that came in their place.
func underName(name string, results []run.Result, err error) ([]run.Result, error) {
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for i := range results {
		results[i].Release.Target = name
	}
	return results, nil
}
