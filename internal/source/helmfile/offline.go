package helmfile

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// offline is how the recorder keeps helmfile from a cluster, from the checkout, and from downloads that no
// planned release needs.
type offline struct {
	// Listing says that the charts do not matter. Cache is then helmfile's, and private.
	Listing bool
	Cache   string
	// Encrypted are files of secrets for which their stored text will do.
	Encrypted []string
	// Repositories are those to add, and Registries says whether to log in to any.
	Repositories []string
	Registries   bool
}

// answer does what helmfile asks of Helm, if the real one is not to.
func (o *offline) answer(private string, arguments []string) (answered bool, err error) {
	word := func(i int) string {
		return strings.Join(arguments[min(i, len(arguments)):min(i+1, len(arguments))], "")
	}
	if file, decrypts := fileToDecrypt(arguments); decrypts && slices.Contains(o.Encrypted, file) {
		stored, err := os.ReadFile(file)
		_, writeErr := os.Stdout.Write(stored)
		return true, cmp.Or(err, writeErr)
	}
	switch command := word(0) + " " + word(1); {
	case word(0) == "list", command == "repo update":
		// `repo add` has just fetched the index.
		return true, nil
	case command == "repo add":
		return !slices.Contains(o.Repositories, word(2)), nil
	case command == "registry login":
		return !o.Registries, nil
	case command == "dependency build" && !strings.HasPrefix(word(2), private):
		return true, os.WriteFile(buildMark(private, word(2)), nil, 0o600)
	case word(0) == "pull" && o.Listing:
		if into := (call{Flags: arguments}).flag("--destination"); strings.HasPrefix(into, o.Cache) {
			return true, writeStandIn(filepath.Join(into, "chart"))
		}
	}
	return false, nil
}

// buildMark is a file that tells a later call of the chart that its dependencies were to be built.
func buildMark(private, chart string) string {
	chart, _ = filepath.Abs(chart)
	return filepath.Join(private, fmt.Sprintf("build-%x", sha256.Sum256([]byte(chart))))
}

// writeStandIn makes a chart for `helmfile build`, which pulls every OCI chart and prints nothing of it.
func writeStandIn(dir string) error {
	return cmp.Or(os.MkdirAll(filepath.Join(dir, "templates"), 0o700),
		os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte("{apiVersion: v2, name: chart, version: 0.0.0}"), 0o600),
		os.WriteFile(filepath.Join(dir, "templates", "object.yaml"), []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: none}}"), 0o600))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
