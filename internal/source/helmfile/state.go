package helmfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/helm-diff2/helm-diff2/internal/source"
)

// state is one file, as `helmfile build` prints it. They come in the order in which helmfile deploys them.
type state struct {
	Defaults struct {
		upgradeSettings `yaml:",inline"`
		KubeContext     string   `yaml:"kubeContext"`
		SyncArgs        []string `yaml:"syncArgs"`
		DiffArgs        []string `yaml:"diffArgs"`
		SuppressLines   []string `yaml:"suppressOutputLineRegex"`
	} `yaml:"helmDefaults"`
	Environments map[string]struct {
		KubeContext string `yaml:"kubeContext"`
	} `yaml:"environments"`
	Releases []release `yaml:"releases"`
	// Values are those of the environment, in which conditions are looked up.
	Values map[string]any `yaml:"renderedvalues"`

	environment, dir string
}

func parseStates(built []byte, environment string) ([]state, error) {
	var states []state
	// Only this comment, which heads each document, has the whole path of its file.
	files := regexp.MustCompile(`(?m)^---\n#  Source: (.*)$`).FindAllSubmatch(built, -1)
	for decoder := yaml.NewDecoder(bytes.NewReader(built)); ; {
		s := state{environment: environment}
		if len(states) < len(files) {
			s.dir = filepath.Dir(string(files[len(states)][1]))
		}
		if err := decoder.Decode(&s); errors.Is(err, io.EOF) {
			return states, nil
		} else if err != nil {
			return nil, fmt.Errorf("cannot read what `helmfile build` printed: %w", err)
		}
		states = append(states, s)
	}
}

// join gives each release the call that helmfile made for it. With selectors, a release may need one
// that is left out.
func join(states []state, calls []call, selected bool) ([]source.Release, error) {
	var releases []source.Release
	for _, s := range states {
		first, positions := len(releases), map[string]int{}
		var needs [][]string
		for _, r := range s.Releases {
			joined, planned, err := r.join(s, calls)
			if err != nil {
				return nil, err
			}
			if positions[r.id()] = -1; !planned {
				continue
			}
			// All of an earlier file is deployed before this one.
			for earlier := range first {
				joined.Needs = append(joined.Needs, earlier)
			}
			positions[r.id()], releases, needs = len(releases), append(releases, joined), append(needs, r.Needs)
		}
		for i, names := range needs {
			for _, name := range names {
				position, known := positions[name]
				if !known && !selected {
					return nil, &source.UnknownNeedError{Release: releases[first+i].Name, Need: name}
				}
				if known && position >= 0 {
					releases[first+i].Needs = append(releases[first+i].Needs, position)
				}
			}
		}
	}
	// A release that helmfile diffs and this list lacks would be a change that nobody hears of.
	if i := slices.IndexFunc(calls, func(c call) bool { return !c.joined }); i >= 0 {
		return nil, fmt.Errorf("helmfile diffs the release %s, but `helmfile build` does not list it", calls[i].Name)
	}
	return releases, nil
}

func (r release) join(s state, calls []call) (joined source.Release, planned bool, err error) {
	if r.Installed != nil && !*r.Installed {
		return source.Release{Name: r.Name, Absent: true, Dir: s.dir, Args: slices.Concat(r.uninstallFlags(s), r.suppressFlags())}, r.enabled(s), nil
	}
	i := slices.IndexFunc(calls, func(c call) bool {
		return !c.joined && c.Name == r.Name && c.flag("--namespace") == r.Namespace && (r.KubeContext == "" || c.flag("--kube-context") == r.KubeContext)
	})
	if i < 0 && r.enabled(s) {
		return joined, false, fmt.Errorf("helmfile lists the release %s, but did not diff it", r.id())
	}
	if i < 0 {
		return joined, false, nil
	}
	calls[i].joined = true
	return source.Release{Name: r.Name, Chart: calls[i].Chart, Dir: calls[i].Dir, Args: slices.Concat(calls[i].Flags, r.upgradeFlags(s), r.suppressFlags())}, true, nil
}
