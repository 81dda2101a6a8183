package gitops

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

// Located is where a chart is to be had.
type Located struct {
	Source helm.Source
	// Inputs stands for the chart among those of an entry.
	Inputs string
	// Unchecked tells of a stand-in that has another version than the one that is asked for.
	Unchecked []Unchecked
	// Files is nil for a chart that is yet to be downloaded.
	Files *chartdir.Chart
	// Resolved says what the ranges of its subcharts have come to, once it has them.
	Resolved []string
}

// NeedsDownload reports whether the chart, or a subchart, is not on disk.
func (l Located) NeedsDownload() bool {
	return l.Files == nil || slices.ContainsFunc(l.Files.Missing(), func(d chartdir.Dependency) bool { return !strings.HasPrefix(d.Repository, "file://") })
}

// Chart locates one in a Helm repository, or in a registry if the URL starts with oci:// or has no scheme. With no
// name, the URL ends in it. It downloads nothing.
func (r *Repositories) Chart(url, name, version string) (Located, error) {
	url = strings.TrimRight(url, "/")
	if !strings.Contains(url, "://") {
		url = "oci://" + url
	}
	if name == "" {
		end := strings.LastIndex(url, "/")
		url, name = url[:end], url[end+1:]
	}
	return r.charts.Get([3]string{url, name, version}, func() (Located, error) {
		located, err := r.locate(url, name, version)
		located.Inputs = fmt.Sprintf("%q %q %q %x", url, name, version, located.Inputs)
		return located, err
	})
}

func (r *Repositories) locate(url, name, version string) (Located, error) {
	in, rest := r.shared.StandIn(url + "/" + name)
	switch {
	case !filepath.IsLocal(name) || strings.Contains(rest, "/.."):
		return Located{}, fmt.Errorf("%q is no name of a chart", name)
	case in.Path != "":
		return r.inFolder(r.Base.Path(in.Path), rest, url, path.Base(name), version)
	case in.URL != "" && rest == "" && strings.HasPrefix(in.URL, "oci://"):
		return Located{Source: helm.Source{Chart: in.URL, Version: version}}, nil
	case in.URL != "":
		url = in.URL + strings.TrimSuffix(rest, "/"+strings.ToLower(name))
	}
	switch helm.Scheme(url) {
	case "oci":
		return Located{Source: helm.Source{Chart: url + "/" + name, Version: version}}, nil
	case "file", "":
		return Located{}, blame.OnAccess(fmt.Errorf("refused the chart repository %s, which is no URL of a server; to read it, pass --source %[1]s=PATH", repo.Redacted(url)))
	}
	return Located{Source: r.shared.withLogin(helm.Source{Chart: name, Repo: url, Version: version})}, nil
}

// inFolder picks a version from a stand-in.
func (r *Repositories) inFolder(dir, rest, url, name, version string) (Located, error) {
	found := chartsIn(dir, rest, name)
	versions := slices.Sorted(maps.Keys(found))
	picked := version
	if found[picked] == "" {
		picked = repo.Highest(versions, cmp.Or(version, "*"))
	}
	var located Located
	switch {
	case len(found) == 0:
		return located, blame.OnAccess(fmt.Errorf("the --source for %s holds no chart %s; put it there as %[2]s/ or %[2]s-VERSION.tgz", repo.Redacted(url), name))
	case found[picked] == "" && len(found) > 1:
		return located, blame.OnAccess(fmt.Errorf("the --source for %s has %s in the versions %s, and not %s", repo.Redacted(url), name, strings.Join(versions, ", "), version))
	case found[picked] == "":
		picked = versions[0]
		located.Unchecked = []Unchecked{{
			Message: fmt.Sprintf("Version %s of the chart %s stands in for %s, which its --source does not hold.", picked, name, version),
			Fix:     fmt.Sprintf("Put that version there as %s-VERSION.tgz.", name),
		}}
	}
	chart, err := chartdir.Open(r.Own.Guard(), found[picked], "")
	if err != nil {
		return located, err
	}
	located.Source, located.Files = onDisk(chart), chart
	// Helm ignores it for a path, and a plan says what it has resolved to.
	located.Source.Version = cmp.Or(version, "*")
	located.Inputs, err = chart.Digest()
	return located, err
}

// chartsIn returns the paths of a chart's versions. The stand-in is that chart, or holds it, or is a checkout that has it in charts/.
func chartsIn(dir, rest, name string) map[string]string {
	found := map[string]string{}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		found[strings.TrimSuffix(strings.TrimPrefix(info.Name(), name+"-"), ".tgz")] = dir
	}
	chart, version := describe(dir)
	if standsForIt := chart != "" && rest == ""; standsForIt || chart == name {
		return map[string]string{version: dir}
	}
	for _, folder := range []string{filepath.Join(dir, "charts"), dir, filepath.Join(dir, path.Dir(rest))} {
		entries, _ := os.ReadDir(folder) // Most stand-ins have only one of them.
		for _, entry := range entries {
			at := filepath.Join(folder, entry.Name())
			suffix, isNamed := strings.CutPrefix(entry.Name(), name)
			if !isNamed {
				continue
			}
			if version, isArchive := strings.CutSuffix(strings.TrimPrefix(suffix, "-"), ".tgz"); isArchive && repo.Highest([]string{version}, ">=0.0.0-0") != "" {
				found[version] = at
			} else if chart, version := describe(at); chart == name {
				found[version] = at
			}
		}
	}
	return found
}

// describe returns nothing for what is no chart's folder.
func describe(dir string) (name, version string) {
	var chart struct{ Name, Version string }
	text, _ := textfile.Read(filepath.Join(dir, "Chart.yaml"))
	_ = yaml.Unmarshal([]byte(text), &chart)
	return chart.Name, chart.Version
}

// ChartIn locates a chart that is a folder or an archive of a repository. Its subcharts are to be fetched if they are missing.
func (r *Repositories) ChartIn(repository *repo.Repository, name string) (Located, error) {
	at, err := repository.Path(name)
	if err != nil {
		return Located{}, err
	}
	return r.charts.Get([3]string{at, repository.Root}, func() (Located, error) {
		chart, err := chartdir.Open(repository.Guard(), at, repository.Root)
		if err != nil {
			return Located{}, repo.Named(err, name)
		}
		for _, folder := range chart.Folders() {
			repository.MarkRead(folder)
		}
		digest, err := chart.Digest()
		located := Located{Source: onDisk(chart), Inputs: fmt.Sprintf("%x", digest), Files: chart}
		return r.withSubchartInputs(located), cmp.Or(err, chart.CheckTracked(), chart.CheckDependencies())
	})
}

func onDisk(chart *chartdir.Chart) helm.Source {
	return helm.Source{Chart: chart.Path, DependencyUpdate: len(chart.Dependencies) > 0, FromLock: true}
}
