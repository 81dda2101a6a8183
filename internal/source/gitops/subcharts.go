package gitops

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/chartdir"
	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/internal/textfile"
)

// WithSubcharts returns a private copy of a chart's folder with the subcharts that it lacks, from their stand-ins or
// downloaded. Helm's own build would know no stand-in, and no repository of a lock that the user has not added.
func (r *Repositories) WithSubcharts(located Located) (Located, error) {
	if !needsDownloads(located) {
		return located, nil
	}
	dir, err := r.completed.Get(located.Files.Path, func() (string, error) { return r.complete(located.Files) })
	located.Source = helm.Source{Chart: dir}
	return located, err
}

// needsDownloads leaves a chart to Helm if it names a repository by an alias.
func needsDownloads(located Located) bool {
	if located.Files == nil {
		return false
	}
	missing := located.Files.Missing()
	return slices.ContainsFunc(missing, func(d chartdir.Dependency) bool { return isRemote(d.Repository) }) &&
		!slices.ContainsFunc(missing, func(d chartdir.Dependency) bool { return !strings.Contains(d.Repository, "://") })
}

// withSubchartInputs adds what the stand-ins of its subcharts tell. It downloads nothing.
func (r *Repositories) withSubchartInputs(located Located) Located {
	if needsDownloads(located) {
		for _, dependency := range located.Files.Missing() {
			subchart, _ := r.subchart(located.Files.Path, dependency) // WithSubcharts tells of the error.
			located.Inputs, located.Unchecked = located.Inputs+subchart.Inputs, append(located.Unchecked, subchart.Unchecked...)
		}
	}
	return located
}

func (r *Repositories) complete(chart *chartdir.Chart) (string, error) {
	private, err := r.shared.newFolder()
	if err != nil {
		return "", err
	}
	dir, err := chart.Copy(private, false)
	if err != nil {
		return "", err
	}
	for i, dependency := range chart.Missing() {
		subchart, err := r.subchart(chart.Path, dependency)
		if err == nil {
			err = r.copyChart(subchart, filepath.Join(dir, "charts", fmt.Sprintf("subchart-%d", i)))
		}
		if err != nil {
			return "", fmt.Errorf("the subchart %s: %w", dependency.Name, err)
		}
	}
	return dir, acceptAnyVersion(dir)
}

func (r *Repositories) subchart(parent string, dependency chartdir.Dependency) (Located, error) {
	if dir, isLocal := strings.CutPrefix(dependency.Repository, "file://"); isLocal {
		chart, err := chartdir.Open(r.Own.guard, filepath.Join(parent, dir), parent)
		if err != nil {
			return Located{}, err
		}
		return Located{Source: onDisk(chart), Files: chart}, nil
	}
	for _, lock := range []string{"Chart.lock", "requirements.lock"} {
		var locked struct{ Dependencies []chartdir.Dependency }
		text, _ := textfile.Read(filepath.Join(parent, lock)) // Most charts have one of the two at most.
		_ = yaml.Unmarshal([]byte(text), &locked)
		for _, d := range locked.Dependencies {
			if d.Name == dependency.Name && highest([]string{d.Version}, dependency.Version) != "" {
				dependency.Version = d.Version
			}
		}
	}
	return r.Chart(dependency.Repository, dependency.Name, dependency.Version)
}

func (r *Repositories) copyChart(located Located, to string) error {
	unpacked, err := r.Unpacked(located)
	if err != nil {
		return err
	}
	chart, err := chartdir.Open(unpacked.guard, unpacked.Root, "")
	private, folderErr := r.shared.newFolder()
	if err = cmp.Or(err, folderErr, os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	copied, err := chart.Copy(private, false)
	return cmp.Or(err, os.Rename(copied, to))
}

// acceptAnyVersion rewrites the dependencies of a copy whose stand-in has another version. Helm would otherwise pass over
// that subchart's alias and condition.
func acceptAnyVersion(dir string) error {
	versions := map[string][]string{}
	subcharts, _ := filepath.Glob(filepath.Join(dir, "charts", "subchart-*")) // The pattern is valid.
	for _, subchart := range subcharts {
		name, version := describe(subchart)
		versions[name] = append(versions[name], version)
	}
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		var fields map[string]any
		text, _ := textfile.Read(filepath.Join(dir, name))
		_ = yaml.Unmarshal([]byte(text), &fields) // Helm tells of one that does not parse.
		changed := false
		for _, item := range fieldpath.Get[[]any](fields, "dependencies") {
			dependency, _ := item.(map[string]any)
			if had := versions[fieldpath.Get[string](item, "name")]; len(had) > 0 && highest(had, fmt.Sprint(dependency["version"])) == "" {
				dependency["version"], changed = had[0], true
			}
		}
		if data, err := yaml.Marshal(fields); changed {
			return cmp.Or(err, os.WriteFile(filepath.Join(dir, name), data, 0o600))
		}
	}
	return nil
}
