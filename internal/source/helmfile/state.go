package helmfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-diff2/helm-diff2/internal/source"
)

// state is one file, as `helmfile build` prints it. They come in the order in which helmfile deploys them.
type state struct {
	Defaults struct {
		upgradeSettings `yaml:",inline"`
		SyncArgs        []string `yaml:"syncArgs"`
	} `yaml:"helmDefaults"`
	Releases []release `yaml:"releases"`
}

// upgradeSettings are passed to `helm upgrade` and not to `helm diff`.
type upgradeSettings struct {
	Force           *bool `yaml:"force"`
	ForceConflicts  *bool `yaml:"forceConflicts"`
	CreateNamespace *bool `yaml:"createNamespace"`
}

type release struct {
	upgradeSettings `yaml:",inline"`

	Name        string   `yaml:"name"`
	Namespace   string   `yaml:"namespace"`
	KubeContext string   `yaml:"kubeContext"`
	Installed   *bool    `yaml:"installed"`
	Condition   string   `yaml:"condition"`
	Needs       []string `yaml:"needs"`
}

func parseStates(built []byte) ([]state, error) {
	var states []state
	for decoder := yaml.NewDecoder(bytes.NewReader(built)); ; {
		var s state
		if err := decoder.Decode(&s); errors.Is(err, io.EOF) {
			return states, nil
		} else if err != nil {
			return nil, fmt.Errorf("cannot read what `helmfile build` printed: %w", err)
		}
		states = append(states, s)
	}
}

// id is the form in which `helmfile build` spells needs.
func (r release) id() string {
	if r.KubeContext != "" {
		return r.KubeContext + "/" + r.Namespace + "/" + r.Name
	}
	return strings.TrimPrefix(r.Namespace+"/"+r.Name, "/")
}

func (r release) upgradeFlags(s state) []string {
	var flags []string
	if force := cmp.Or(r.Force, s.Defaults.Force); force != nil && *force {
		flags = append(flags, "--force-replace")
	}
	if force := cmp.Or(r.ForceConflicts, s.Defaults.ForceConflicts); force != nil && *force {
		flags = append(flags, "--force-conflicts")
	}
	if create := cmp.Or(r.CreateNamespace, s.Defaults.CreateNamespace); create == nil || *create {
		flags = append(flags, "--create-namespace")
	}
	flags = append(flags, "--install")
	return append(flags, strings.Fields(strings.Join(s.Defaults.SyncArgs, " "))...)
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
		joined = source.Release{Name: r.Name, Absent: true}
		if r.Namespace != "" {
			joined.Args = append(joined.Args, "--namespace", r.Namespace)
		}
		if r.KubeContext != "" {
			joined.Args = append(joined.Args, "--kube-context", r.KubeContext)
		}
		return joined, true, nil
	}
	i := slices.IndexFunc(calls, func(c call) bool {
		return !c.joined && c.Name == r.Name && c.flag("--namespace") == r.Namespace && (r.KubeContext == "" || c.flag("--kube-context") == r.KubeContext)
	})
	if i < 0 && r.Condition == "" {
		return joined, false, fmt.Errorf("helmfile lists the release %s, but did not diff it", r.id())
	}
	if i < 0 {
		return joined, false, nil
	}
	calls[i].joined = true
	return source.Release{Name: r.Name, Chart: calls[i].Chart, Dir: calls[i].Dir, Args: slices.Concat(calls[i].Flags, r.upgradeFlags(s))}, true, nil
}
