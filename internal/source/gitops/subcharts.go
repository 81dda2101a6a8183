package gitops

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

// WithSubcharts returns a private copy of a chart's folder with the subcharts that it lacks, from their stand-ins or
// downloaded. Helm's own build would know no stand-in, and no repository of a lock that the user has not added.
func (r *Repositories) WithSubcharts(located Located) (Located, error) {
	if !r.needsDownloads(located) {
		return located, nil
	}
	whole, err := r.completed.Get(located.Files.Path, func() (Located, error) { return r.complete(located.Files, nil) })
	located.Source, located.Resolved = whole.Source, whole.Resolved
	return located, err
}

// needsDownloads leaves a chart to Helm if it names a repository by an alias that Helm has not been given.
func (r *Repositories) needsDownloads(located Located) bool {
	if located.Files == nil {
		return false
	}
	missing := r.missing(located.Files)
	return slices.ContainsFunc(missing, func(d chartdir.Dependency) bool { return repo.IsRemote(d.Repository) }) &&
		!slices.ContainsFunc(missing, func(d chartdir.Dependency) bool { return !strings.Contains(d.Repository, "://") })
}

// missing returns the dependencies that a chart lacks, with URLs for the aliases of their repositories.
func (r *Repositories) missing(chart *chartdir.Chart) []chartdir.Dependency {
	missing := chart.Missing()
	for i, dependency := range missing {
		for _, prefix := range []string{"@", "alias:"} {
			if name, isAlias := strings.CutPrefix(dependency.Repository, prefix); isAlias {
				missing[i].Repository = cmp.Or(r.shared.urlOf(name), dependency.Repository)
			}
		}
	}
	return missing
}

// withSubchartInputs adds what the stand-ins of its subcharts tell. It downloads nothing.
func (r *Repositories) withSubchartInputs(located Located) Located {
	if !r.needsDownloads(located) {
		return located
	}
	charts := []*chartdir.Chart{located.Files}
	for i := 0; i < len(charts); i++ {
		for _, dependency := range r.missing(charts[i]) {
			subchart, _ := r.subchart(charts[i].Path, dependency) // WithSubcharts tells of the error.
			located.Inputs, located.Unchecked = located.Inputs+subchart.Inputs, append(located.Unchecked, subchart.Unchecked...)
			if isUnpackaged(dependency, subchart) && !slices.ContainsFunc(charts, func(c *chartdir.Chart) bool { return c.Path == subchart.Files.Path }) {
				charts = append(charts, subchart.Files)
			}
		}
	}
	return located
}

// isUnpackaged reports whether a stand-in lacks subcharts of its own, which the package that it stands for holds.
func isUnpackaged(dependency chartdir.Dependency, subchart Located) bool {
	return repo.IsRemote(dependency.Repository) && subchart.Files != nil && len(subchart.Files.Missing()) > 0
}

// complete is given the paths of the charts that depend on this one.
func (r *Repositories) complete(chart *chartdir.Chart, above []string) (whole Located, _ error) {
	if slices.Contains(above, chart.Path) {
		return whole, errors.New("it depends on itself")
	}
	private, err := r.shared.NewFolder()
	if err != nil {
		return whole, err
	}
	if whole.Source.Chart, err = chart.Copy(private, false); err != nil {
		return whole, err
	}
	for i, dependency := range r.missing(chart) {
		to := filepath.Join(whole.Source.Chart, "charts", fmt.Sprintf("subchart-%d", i))
		subchart, err := r.subchart(chart.Path, dependency)
		if err == nil && isUnpackaged(dependency, subchart) {
			var inner Located
			inner, err = r.complete(subchart.Files, append(above, chart.Path))
			subchart.Source.Chart, whole.Resolved = inner.Source.Chart, append(whole.Resolved, inner.Resolved...)
		}
		if err == nil {
			err = r.copyChart(subchart, to)
		}
		if err != nil {
			return whole, fmt.Errorf("the subchart %s: %w", dependency.Name, err)
		}
		whole.Resolved = append(whole.Resolved, ResolvedTo("subchart", subchart, to)...)
	}
	whole.Resolved = slices.Compact(whole.Resolved)
	return whole, acceptAnyVersion(whole.Source.Chart)
}

// ResolvedTo says, if a range was asked for, which version of a chart has been unpacked in the folder.
func ResolvedTo(what string, located Located, dir string) []string {
	asked := located.Source.Version
	isFolder := located.Files != nil && asked == ""
	if _, inexact := semver.StrictNewVersion(strings.TrimPrefix(asked, "v")); inexact == nil || isFolder {
		return nil
	}
	name, version := describe(dir)
	return []string{fmt.Sprintf("The version %s of the %s %s has resolved to %s.", cmp.Or(asked, "*"), what, name, version)}
}

func (r *Repositories) subchart(parent string, dependency chartdir.Dependency) (Located, error) {
	if dir, isLocal := strings.CutPrefix(dependency.Repository, "file://"); isLocal {
		chart, err := chartdir.Open(r.Own.Guard(), filepath.Join(parent, dir), parent)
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
			if d.Name == dependency.Name && repo.Highest([]string{d.Version}, dependency.Version) != "" {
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
	chart, err := chartdir.Open(unpacked.Guard(), unpacked.Root, "")
	private, folderErr := r.shared.NewFolder()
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
			if had := versions[fieldpath.Get[string](item, "name")]; len(had) > 0 && repo.Highest(had, fmt.Sprint(dependency["version"])) == "" {
				dependency["version"], changed = had[0], true
			}
		}
		if data, err := yaml.Marshal(fields); changed {
			return cmp.Or(err, os.WriteFile(filepath.Join(dir, name), data, 0o600))
		}
	}
	return nil
}
