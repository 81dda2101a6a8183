package helmfile

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// evaluation is what the values of a release came to in one run of helmfile.
type evaluation struct {
	// values has all files merged under the key "values", and what is given by flags under "set", by name.
	values map[string]any
	// digest stands for the text of each file and flag.
	digest string
	// severalDocuments says that a file has more than one, of which Helm 3 reads only the first.
	severalDocuments bool
	err              error
}

// evaluationOf reads the values among Helm's arguments.
func evaluationOf(arguments []string) (evaluation, error) {
	var e evaluation
	merged, flags, digest := map[string]any{}, map[string]any{}, sha256.New()
	for i := 1; i < len(arguments); i++ {
		switch arguments[i-1] {
		case "--values":
			data, err := os.ReadFile(arguments[i])
			if err != nil {
				return evaluation{}, err
			}
			values, err := v4.ParseValues(string(data))
			if err != nil {
				// The parser may quote a secret.
				return evaluation{}, errors.New("helmfile has made a values file that is not YAML")
			}
			var first map[string]any
			_ = yaml.Unmarshal(data, &first) // All of the file has just been parsed.
			e.severalDocuments = e.severalDocuments || len(fieldpath.Compare(first, values)) > 0
			merged = fieldpath.Merged(merged, values)
			fmt.Fprintf(digest, "%q", data)
		case "--set", "--set-string":
			name, value, _ := strings.Cut(arguments[i], "=")
			flags[name] = value
			fmt.Fprintf(digest, "%q", arguments[i-1:i+1])
		}
	}
	e.values, e.digest = map[string]any{"values": merged, "set": flags}, hex.EncodeToString(digest.Sum(nil))
	return e, nil
}

// withValues returns Helm's arguments with these values in the place of their own.
func (o Options) withValues(arguments []string, values map[string]any) ([]string, error) {
	text, err := json.Marshal(values["values"])
	if err != nil {
		return nil, err
	}
	path, err := o.privateValues(text)
	arguments = slices.Clone(arguments)
	for i := 1; i < len(arguments); i++ {
		switch arguments[i-1] {
		case "--values":
			arguments[i] = path
		case "--set", "--set-string":
			name, _, _ := strings.Cut(arguments[i], "=")
			arguments[i] = name + "=" + fieldpath.Get[string](values["set"], name)
		}
	}
	return arguments, err
}

// privateValues returns the path of a new values file.
func (o Options) privateValues(text []byte) (string, error) {
	dir, err := o.Private()
	if err != nil {
		return "", err
	}
	o.Guard.Own(dir)
	path := filepath.Join(dir, "values.yaml")
	return path, os.WriteFile(path, text, 0o600)
}
