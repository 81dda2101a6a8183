package helmfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"

	"go.yaml.in/yaml/v3"
)

// state is one file, as `helmfile build` prints it. They come in the order in which helmfile deploys them.
type state struct {
	Defaults struct {
		upgradeSettings `yaml:",inline"`
		KubeContext     string   `yaml:"kubeContext"`
		SyncArgs        []string `yaml:"syncArgs"`
		DiffArgs        []string `yaml:"diffArgs"`
		SuppressLines   []string `yaml:"suppressOutputLineRegex"`
		Args            []string `yaml:"args"`
		PostRenderer    string   `yaml:"postRenderer"`
		SkipDeps        bool     `yaml:"skipDeps"`
		SkipRefresh     bool     `yaml:"skipRefresh"`
	} `yaml:"helmDefaults"`
	Environments map[string]struct {
		KubeContext string `yaml:"kubeContext"`
		Values      []any  `yaml:"values"`
		Secrets     []any  `yaml:"secrets"`
	} `yaml:"environments"`
	Repositories []repository `yaml:"repositories"`
	Hooks        []hook       `yaml:"hooks"`
	Releases     []release    `yaml:"releases"`
	// Values are those of the environment, in which conditions are looked up.
	Values map[string]any `yaml:"renderedvalues"`

	environment, file, dir string
	// all holds every key.
	all map[string]any
}

// UnmarshalYAML keeps the keys that this program does not know too.
func (s *state) UnmarshalYAML(node *yaml.Node) error {
	type known state
	return cmp.Or(node.Decode((*known)(s)), node.Decode(&s.all))
}

func parseStates(built []byte, environment string) ([]state, error) {
	var states []state
	// Only this comment, which heads each document, has the whole path of its file.
	files := regexp.MustCompile(`(?m)^---\n#  Source: (.*)$`).FindAllSubmatch(built, -1)
	for decoder := yaml.NewDecoder(bytes.NewReader(built)); ; {
		s := state{environment: environment}
		if len(states) < len(files) {
			s.file = string(files[len(states)][1])
			s.dir = filepath.Dir(s.file)
		}
		if err := decoder.Decode(&s); errors.Is(err, io.EOF) {
			return states, nil
		} else if err != nil {
			return nil, fmt.Errorf("cannot read what `helmfile build` printed: %w", err)
		}
		states = append(states, s)
	}
}
