// Package batchfile reads the list of releases that `batch` plans.
package batchfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-diff2/helm-diff2/internal/textfile"
)

const maxReleases = 2000

// Release is one release of a batch, as the arguments of `upgrade`.
type Release struct {
	Name, Chart string
	// Args are flags. Their paths, and the chart's, count from Dir.
	Args []string
	Dir  string
	// Absent says that the release is to be uninstalled.
	Absent bool
	// Needs holds the positions of the releases that are deployed before this one.
	Needs []int
}

// Resolve returns the path as counted from the release's folder. What is not there, and does not start
// with a dot, stays as it is: it may be a URL or repo/name.
func (r Release) Resolve(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	resolved, err := filepath.Abs(filepath.Join(r.Dir, path))
	if _, missing := os.Stat(resolved); err != nil || missing != nil && !strings.HasPrefix(path, ".") {
		return path
	}
	return resolved
}

type file struct {
	Releases []release `yaml:"releases"`
	// Anchors is a place for what several releases share.
	Anchors any `yaml:"anchors"`
}

type release struct {
	Name        string   `yaml:"name"`
	Namespace   string   `yaml:"namespace"`
	KubeContext string   `yaml:"kubeContext"`
	Chart       string   `yaml:"chart"`
	Version     string   `yaml:"version"`
	Repo        string   `yaml:"repo"`
	Values      []string `yaml:"values"`
	Set         []string `yaml:"set"`
	Args        []string `yaml:"args"`
	Needs       []string `yaml:"needs"`
	Installed   *bool    `yaml:"installed"`
}

// Read reads a batch file.
func Read(path string) ([]Release, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the batch file: %w", err)
	}
	releases, err := Parse(text, filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("the batch file %s: %w", path, err)
	}
	return releases, nil
}

// Parse reads the text of a batch file that lies in dir. The lists of several documents are joined.
func Parse(text, dir string) ([]Release, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	var listed []release
	for {
		var document file
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		listed = append(listed, document.Releases...)
	}
	if len(listed) == 0 || len(listed) > maxReleases {
		return nil, fmt.Errorf("it lists %d releases; give from 1 to %d under the key releases", len(listed), maxReleases)
	}
	releases := make([]Release, len(listed))
	for i, r := range listed {
		releases[i] = Release{Name: r.Name, Chart: r.Chart, Args: r.flags(), Dir: dir, Absent: r.Installed != nil && !*r.Installed}
		if r.Name == "" || r.Chart == "" && !releases[i].Absent {
			return nil, fmt.Errorf("release number %d needs a name and a chart", i+1)
		}
		for _, need := range r.Needs {
			position, err := r.find(need, listed)
			if err != nil {
				return nil, err
			}
			releases[i].Needs = append(releases[i].Needs, position)
		}
	}
	return releases, nil
}

func (r release) flags() []string {
	var flags []string
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				flags = append(flags, flag+"="+value)
			}
		}
	}
	add("--namespace", r.Namespace)
	add("--kube-context", r.KubeContext)
	add("--version", r.Version)
	add("--repo", r.Repo)
	add("--values", r.Values...)
	add("--set", r.Set...)
	return append(flags, r.Args...)
}

// find reads [[CONTEXT/]NAMESPACE/]NAME. Of several releases that fit, it takes the one that shares the rest with r.
func (r release) find(need string, listed []release) (int, error) {
	var fitting, nearest []int
	for i, other := range listed {
		if strings.HasSuffix("/"+other.KubeContext+"/"+other.Namespace+"/"+other.Name, "/"+need) {
			fitting = append(fitting, i)
			if other.KubeContext == r.KubeContext && (strings.Contains(need, "/") || other.Namespace == r.Namespace) {
				nearest = append(nearest, i)
			}
		}
	}
	switch {
	case len(nearest) == 1:
		return nearest[0], nil
	case len(fitting) == 1:
		return fitting[0], nil
	case len(fitting) == 0:
		return 0, &UnknownNeedError{Release: r.Name, Need: need}
	}
	return 0, fmt.Errorf("the release %s needs %q, which fits several releases; write NAMESPACE/NAME", r.Name, need)
}

// UnknownNeedError says that a release needs one that is not in the list.
type UnknownNeedError struct{ Release, Need string }

func (e *UnknownNeedError) Error() string {
	return fmt.Sprintf("the release %s needs %q, and there is no such release; add it, or correct the name", e.Release, e.Need)
}
