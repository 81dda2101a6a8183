package textfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// IsManifest reports whether the name is that of a YAML or a JSON file.
func IsManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// Manifests returns the path of a file, or those of all YAML and JSON files below a folder.
func Manifests(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return []string{path}, err
	}
	var files []string
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && IsManifest(name) {
			files = append(files, filepath.Join(path, name))
		}
		return err
	})
	return files, err
}
