package helmfile

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// inputs are the keys of a release that name files or programs.
type inputs struct {
	Chart      string `yaml:"chart"`
	Version    string `yaml:"version"`
	Values     []any  `yaml:"values"`
	Secrets    []any  `yaml:"secrets"`
	PathPrefix string `yaml:"valuesPathPrefix"`
	Set        []set  `yaml:"set"`
	SetString  []set  `yaml:"setString"`

	JSONPatches  []any `yaml:"jsonPatches"`
	MergePatches []any `yaml:"strategicMergePatches"`
	Transformers []any `yaml:"transformers"`
	Dependencies []any `yaml:"dependencies"`

	PostRenderer string `yaml:"postRenderer"`
	Hooks        []hook `yaml:"hooks"`
}

type set struct {
	File string `yaml:"file"`
}

type hook struct {
	Events []string `yaml:"events"`
	// Command is empty for kubectlApply.
	Command string `yaml:"command"`
}

func (s state) path(name string) string { return source.Release{Dir: s.dir}.Path(name) }

// localChart returns where the chart is on disk, or nothing if it is to be downloaded.
func (r release) localChart(s state) string {
	if chart := (source.Release{Dir: s.dir}).Reference(r.Chart); filepath.IsAbs(chart) {
		return chart
	}
	return ""
}

func isRemote(name string) bool { return strings.Contains(name, "://") }

// files returns the paths that these entries name. An entry may also be inline values, or a URL.
func (s state) files(prefix string, entries []any) []string {
	var paths []string
	for _, entry := range entries {
		name, isName := entry.(string)
		if !isName || isRemote(name) {
			continue
		}
		matches, _ := filepath.Glob(s.path(prefix + name))
		if len(matches) == 0 {
			matches = []string{s.path(prefix + name)}
		}
		paths = append(paths, matches...)
	}
	return paths
}

func (r release) valuesFiles(s state) []string { return s.files(r.PathPrefix, r.Values) }

func (r release) secretsFiles(s state) []string { return s.files(r.PathPrefix, r.Secrets) }

func (r release) patches() []any { return slices.Concat(r.JSONPatches, r.MergePatches, r.Transformers) }

// otherFiles are its secrets, its patches and those of `set`.
func (r release) otherFiles(s state) []string {
	paths := slices.Concat(r.secretsFiles(s), s.files("", r.patches()))
	for _, set := range slices.Concat(r.Set, r.SetString) {
		if set.File != "" {
			paths = append(paths, s.path(set.File))
		}
	}
	return paths
}

func (s state) environmentFiles() []string {
	environment := s.Environments[s.environment]
	return s.files("", slices.Concat(environment.Values, environment.Secrets))
}

func (s state) checkPaths(guard *checkout.Guard) error {
	return cmp.Or(guard.Check(s.file, ""), s.check(guard, s.environmentFiles()))
}

// checkPaths judges the files that helmfile reads for the release, as Helm gets only copies of them.
func (r release) checkPaths(s state, guard *checkout.Guard) error {
	if r.absent() || !r.enabled(s) {
		return nil
	}
	// A folder in a submodule that is not there looks like repo/chart.
	return cmp.Or(guard.Check(s.path(r.Chart), ""), s.check(guard, slices.Concat(r.valuesFiles(s), r.otherFiles(s))))
}

func (s state) check(guard *checkout.Guard, paths []string) error {
	for _, path := range paths {
		if err := cmp.Or(guard.Check(path, s.dir), guard.RefusePointer(path)); err != nil {
			return err
		}
	}
	return nil
}

// checkChart judges the links in a chart, which helmfile follows when it patches that or packs its dependencies.
func (r release) checkChart(s state, guard *checkout.Guard) error {
	path := r.localChart(s)
	if guard == nil || path == "" || r.absent() || !r.enabled(s) {
		return nil
	}
	chart, err := chartdir.Open(guard, path, s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		// A hook may yet make it.
		return nil
	}
	if err != nil || s.Defaults.SkipDeps {
		return err
	}
	return chart.CheckDependencies()
}
