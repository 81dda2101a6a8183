package side

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Manifest is a stream of objects that were rendered beforehand.
type Manifest struct{ Name, Text string }

// Files returns the side that rendered manifests make. kubeVersion is --kube-version, or empty.
func Files(name string, manifests []Manifest, kubeVersion string, env Env) (Side, error) {
	s := Side{Chart: &plan.Chart{Name: name}, KubeVersion: cmp.Or(kubeVersion, env.assumedKubeVersion()), KubeVersionAssumed: kubeVersion == ""}
	// Their values are not known, so none counts as dropped.
	s.ResetsValues = true
	var hooks []*manifest.Object
	for _, file := range manifests {
		objects, err := manifest.ParseFile(file.Text, manifest.Options{Namespace: env.Namespace})
		if err != nil {
			return Side{}, fmt.Errorf("cannot read the manifests in %s: %w", file.Name, err)
		}
		for _, object := range env.counted(objects) {
			object.Source = cmp.Or(object.Source, file.Name)
			if object.Hook != nil {
				hooks = append(hooks, object)
			} else {
				s.Objects = append(s.Objects, object)
			}
		}
	}
	s.Objects = append(s.Objects, hooks...)
	return s, nil
}

// ManifestFiles returns the path if it is a file, or else the YAML and JSON files below it.
func ManifestFiles(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	var files []string
	others := false
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case strings.HasPrefix(entry.Name(), ".") || entry.IsDir():
		case entry.Name() == "Chart.yaml":
			return fmt.Errorf("%s has no Chart.yaml, but %s has; name the chart's own folder", path, filepath.Join(path, filepath.Dir(name)))
		case entry.Type() == fs.ModeSymlink && isFolder(filepath.Join(path, name)):
			return fmt.Errorf("%s is a link to a folder; put the manifests themselves there", filepath.Join(path, name))
		case isManifest(entry.Name()):
			files = append(files, filepath.Join(path, name))
		default:
			others = true
		}
		return nil
	})
	if err == nil && len(files) == 0 && others {
		err = fmt.Errorf("%s holds neither a Chart.yaml nor manifests in .yaml, .yml or .json files", path)
	}
	return files, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isManifest(name string) bool {
	return textfile.IsManifest(name) && !strings.HasPrefix(name, "kustomization.")
}
