package cmd

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/helm-diff2/helm-diff2/internal/run"
)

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
