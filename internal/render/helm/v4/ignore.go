package v4

import (
	"errors"
	"io/fs"
	"path/filepath"

	"helm.sh/helm/v4/pkg/ignore"
)

// Ignores returns the test by which both Helms leave a file or folder out of the chart in dir.
func Ignores(dir string) (func(name string, info fs.FileInfo) bool, error) {
	rules, err := ignore.ParseFile(filepath.Join(dir, ignore.HelmIgnore))
	if errors.Is(err, fs.ErrNotExist) {
		rules, err = ignore.Empty(), nil
	}
	if err != nil {
		return nil, err
	}
	rules.AddDefaults()
	return rules.Ignore, nil
}
