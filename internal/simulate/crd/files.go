package crd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// A cloud provider's CRDs in one file come to tens of MiB.
const maxFileMiB = 256

// ErrChart is returned by ReadFiles for what only Helm can read.
var ErrChart = errors.New("it is a chart")

// IsChart reports whether the path is a chart's folder or archive, or no file at all, such as repo/name.
func IsChart(path string) bool {
	_, missing := os.Stat(path)
	_, noChartFile := os.Stat(filepath.Join(path, "Chart.yaml"))
	isReference := missing != nil && !textfile.IsManifest(path)
	return noChartFile == nil || isReference || strings.HasSuffix(path, ".tgz")
}

// ReadFiles returns the objects in the YAML or JSON file at path, or in all such files below a folder.
func ReadFiles(path string) ([]*manifest.Object, error) {
	if IsChart(path) {
		return nil, ErrChart
	}
	files, err := textfile.Manifests(path)
	if err != nil {
		return nil, err
	}
	var objects []*manifest.Object
	for _, file := range files {
		text, err := textfile.ReadUpTo(file, maxFileMiB)
		if err != nil {
			return nil, err
		}
		// A folder may hold other YAML, a kustomization for one.
		if file != path && !strings.Contains(text, "CustomResourceDefinition") {
			continue
		}
		found, err := manifest.ParseFile(text, manifest.Options{NoHooks: true})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		objects = append(objects, found...)
	}
	return objects, nil
}
