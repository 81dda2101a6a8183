// Package list reads the list of releases that `batch` plans.
package list

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

const maxReleases = 2000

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
func Read(path string) ([]source.Release, error) {
	text, err := textfile.Read(path)
	return parsed(path, text, folderOf(path), err)
}

func parsed(path, text, dir string, err error) ([]source.Release, error) {
	if err != nil {
		return nil, fmt.Errorf("cannot read the batch file: %w", err)
	}
	releases, err := Parse(text, dir)
	if err != nil {
		return nil, fmt.Errorf("the batch file %s: %w", path, err)
	}
	return releases, nil
}

// ErrEmpty is wrapped for a list without releases.
var ErrEmpty = errors.New("it lists 0 releases")

// folderOf takes the working folder for that of a list which is piped in.
func folderOf(path string) string {
	info, err := os.Stat(path)
	isPipe := err == nil && !info.Mode().IsRegular()
	if dir := filepath.Dir(path); !isPipe && dir != "/dev" && dir != "/dev/fd" {
		return dir
	}
	return "."
}

// Parse reads the text of a batch file that lies in dir. The lists of several documents are joined.
func Parse(text, dir string) ([]source.Release, error) {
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
	if len(listed) == 0 {
		return nil, fmt.Errorf("%w; give from 1 to %d under the key releases", ErrEmpty, maxReleases)
	}
	if len(listed) > maxReleases {
		return nil, fmt.Errorf("it lists %d releases; give from 1 to %d under the key releases", len(listed), maxReleases)
	}
	byName := map[string][]int{}
	for i, r := range listed {
		byName[r.Name] = append(byName[r.Name], i)
	}
	releases := make([]source.Release, len(listed))
	for i, r := range listed {
		releases[i] = source.Release{Name: r.Name, Chart: r.Chart, Args: r.flags(), Dir: dir, Absent: r.Installed != nil && !*r.Installed}
		if r.Name == "" || r.Chart == "" && !releases[i].Absent {
			return nil, fmt.Errorf("release number %d needs a name and a chart", i+1)
		}
		for _, need := range r.Needs {
			position, err := r.find(need, listed, byName)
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
	for _, path := range r.Values {
		add("--values", cmdline.OneItem(path))
	}
	add("--set", r.Set...)
	return append(flags, r.Args...)
}

// find reads [[CONTEXT/]NAMESPACE/]NAME. Of several releases that fit, it takes the one that shares the rest with r.
func (r release) find(need string, listed []release, byName map[string][]int) (int, error) {
	var fitting, nearest []int
	for _, i := range byName[need[strings.LastIndex(need, "/")+1:]] {
		other := listed[i]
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
		return 0, &source.UnknownNeedError{Release: r.Name, Need: need}
	}
	return 0, fmt.Errorf("the release %s needs %q, which fits several releases; write NAMESPACE/NAME", r.Name, need)
}
