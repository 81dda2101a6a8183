package argocd

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/manifest"
)

const skipMarker = "+argocd:skip-file-rendering"

type file struct{ name, text string }

func (s *sourceOf) directory() (result resolved, _ error) {
	files, err := s.manifestFiles()
	if err != nil {
		return result, err
	}
	for _, f := range files {
		result.inputs, result.declares = append(result.inputs, f.name, textDigest(f.text)), result.declares || fileDeclares(f.name, f.text)
		if path.Ext(f.name) == ".jsonnet" {
			err = cmp.Or(err, fmt.Errorf("%s is Jsonnet, which is not evaluated", f.name))
		}
	}
	result.part = func(context.Context) (gitops.Part, error) { return joined(files) }
	return result, err
}

// manifestFiles returns those that Argo CD picks from the folder.
func (s *sourceOf) manifestFiles() ([]file, error) {
	names, err := s.filesOfDirectory()
	if err != nil {
		return nil, err
	}
	var files []file
	for _, name := range names {
		relative := strings.TrimPrefix(name, path.Clean(s.Path)+"/")
		isManifest := s.Directory.DisableExtensionFilter || slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name))
		if !isManifest || byargocd.Matches(s.Directory.Exclude, relative) || !byargocd.Matches(cmp.Or(s.Directory.Include, "*"), relative) {
			continue
		}
		info, err := s.repository.Stat(name)
		if isNoFile := err == nil && !info.Mode().IsRegular(); isNoFile || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		text, err := s.repository.Text(name)
		if err != nil {
			return nil, err
		}
		if !strings.Contains(text, skipMarker) {
			files = append(files, file{name, text})
		}
	}
	return files, nil
}

func (s *sourceOf) filesOfDirectory() (names []string, _ error) {
	if s.Directory.Recurse {
		return s.repository.Files(s.Path)
	}
	entries, err := s.repository.List(s.Path)
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, path.Join(s.Path, entry.Name()))
		}
	}
	return names, err
}

// joined returns the objects of the files that hold any. An error comes with those of the other files.
func joined(files []file) (_ gitops.Part, failure error) {
	var stream strings.Builder
	for _, f := range files {
		if path.Ext(f.name) == ".jsonnet" {
			continue
		}
		objects, err := parseFile(f.name, f.text)
		failure = cmp.Or(failure, f.refusal(err))
		for i, object := range objects {
			if i == 0 || object.Document() != objects[i-1].Document() {
				fmt.Fprintf(&stream, "---\n# Source: %s\n%s\n", strings.ReplaceAll(f.name, "\n", " "), object.Document().Text)
			}
		}
	}
	return gitops.Part{Manifests: stream.String()}, failure
}

// refusal returns the error of a file's parse, unless Argo CD would take the file for no manifest and pass over it.
func (f file) refusal(parseErr error) error {
	var first map[string]any
	if path.Ext(f.name) == ".json" {
		if err := json.Unmarshal([]byte(f.text), &first); err != nil {
			return fmt.Errorf("%s must hold one JSON object; mend it, or leave it out with directory.exclude: %w", f.name, err)
		}
	} else if parseErr != nil {
		if strings.Contains(f.text, "apiVersion:") && strings.Contains(f.text, "kind:") && strings.Contains(f.text, "metadata:") {
			return parseErr
		}
		decoder := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(f.text))
		for first == nil {
			if decoder.Decode(&first) != nil {
				break
			}
		}
	}
	if first["kind"] == nil {
		return nil
	}
	return parseErr
}

func parseFile(name, text string) ([]*manifest.Object, error) {
	objects, err := manifest.ParseFile(text, manifest.Options{NoHooks: true})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for _, object := range objects {
		object.Source = name
	}
	return objects, nil
}
