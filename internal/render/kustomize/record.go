package kustomize

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

// Record is what a build has read. Its names count from the top of the repository.
type Record struct {
	// Files has the content of each. Those of a remote base are among them, under a folder that stands for its URL.
	Files map[string]string
	// Folders are those whose kustomization was read.
	Folders []string
}

// Digest is the same for two builds that have read the same, and so give the same objects or the same error.
func (r Record) Digest() string {
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(r.Files)) {
		fmt.Fprintf(digest, "%q %d %s", name, len(r.Files[name]), r.Files[name])
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// readTheRest completes the record of a build that has failed or left something out. The deployer may get further, so
// a change in what kustomize has not come to must still count.
func (f *fileSystem) readTheRest() {
	seen := map[string]bool{}
	for i := 0; i < len(f.named); i++ {
		name := f.named[i]
		if seen[name] {
			continue
		}
		seen[name] = true
		candidates := []string{name}
		if f.IsDir(name) {
			candidates = inFolder(f.withoutLinks(name), konfig.RecognizedKustomizationFileNames())
		}
		for _, file := range candidates {
			f.refusal = nil
			_, _ = f.ReadFile(file) // The build has its error already.
		}
	}
}

func inFolder(dir string, names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = path.Join(dir, name)
	}
	return paths
}

// wordsOf returns the one-line values in the configuration of a plugin that is not run. Any may name a file that it reads.
func wordsOf(node *kyaml.Node) (words []string) {
	if node.Kind == kyaml.ScalarNode && !strings.Contains(node.Value, "\n") {
		_, afterKey, _ := strings.Cut(node.Value, "=")
		return []string{node.Value, afterKey}
	}
	for i, child := range node.Content {
		if isKey := node.Kind == kyaml.MappingNode && i%2 == 0; !isKey {
			words = append(words, wordsOf(child)...)
		}
	}
	return words
}
