package crd

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/textfile"
)

// A cloud provider's CRDs in one file come to tens of MiB.
const maxFileMiB = 256

// ErrChart is returned by ReadFiles for what only Helm can read.
var ErrChart = errors.New("it is a chart")

func isManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// IsChart reports whether the path is a chart's folder or archive, or no file at all, such as repo/name.
func IsChart(path string) bool {
	_, missing := os.Stat(path)
	_, noChartFile := os.Stat(filepath.Join(path, "Chart.yaml"))
	isReference := missing != nil && !isManifest(path)
	return noChartFile == nil || isReference || strings.HasSuffix(path, ".tgz")
}

// ReadFiles returns the YAML or JSON file at path, or all such files below a folder, as streams.
func ReadFiles(path string) ([]string, error) {
	if IsChart(path) {
		return nil, ErrChart
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	var streams []string
	read := func(file string) error {
		text, err := textfile.ReadUpTo(file, maxFileMiB)
		// Such a folder may hold other YAML, a kustomization for one.
		if err == nil && (!info.IsDir() || strings.Contains(text, "CustomResourceDefinition")) {
			streams = append(streams, "# Source: "+file+"\n"+text)
		}
		return err
	}
	if !info.IsDir() {
		err = read(path)
		return streams, err
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !isManifest(name) {
			return err
		}
		return read(filepath.Join(path, name))
	})
	return streams, err
}
