package helmfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

// state is one file, as `helmfile build` prints it. They come in the order in which helmfile deploys them.
type state struct {
	Defaults struct {
		KubeContext   string   `yaml:"kubeContext"`
		SyncArgs      []string `yaml:"syncArgs"`
		DiffArgs      []string `yaml:"diffArgs"`
		SuppressLines []string `yaml:"suppressOutputLineRegex"`
		Args          []string `yaml:"args"`
		PostRenderer  string   `yaml:"postRenderer"`
		SkipDeps      bool     `yaml:"skipDeps"`
		SkipRefresh   bool     `yaml:"skipRefresh"`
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

	// FilePath is absolute for the files of a folder, which helmfile reads side by side.
	FilePath string `yaml:"filepath"`

	environment, file, dir string
	helm                   helmBinary
	// shared holds the repositories that only other files declare.
	shared []repository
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
	// For any other file only this comment, which heads each document, has the whole path.
	files := regexp.MustCompile(`(?m)^---\n#  Source: (.*)$`).FindAllSubmatch(built, -1)
	for decoder := yaml.NewDecoder(bytes.NewReader(built)); ; {
		s := state{environment: environment}
		if err := decoder.Decode(&s); errors.Is(err, io.EOF) {
			return sharingRepositories(byName(states)), nil
		} else if err != nil {
			return nil, fmt.Errorf("cannot read what `helmfile build` printed: %w", err)
		}
		if s.file = s.FilePath; !filepath.IsAbs(s.file) && len(states) < len(files) {
			s.file = string(files[len(states)][1])
		}
		s.dir = filepath.Dir(s.file)
		states = append(states, s)
	}
}

// byName orders the files of each folder, which are printed as they happen to be done.
func byName(states []state) []state {
	places := map[string][]int{}
	for i, s := range states {
		if filepath.IsAbs(s.FilePath) {
			places[s.dir] = append(places[s.dir], i)
		}
	}
	sorted := slices.Clone(states)
	for _, taken := range places {
		named := slices.SortedStableFunc(slices.Values(taken), func(a, b int) int { return cmp.Compare(states[a].file, states[b].file) })
		for i, place := range taken {
			sorted[place] = states[named[i]]
		}
	}
	return sorted
}
