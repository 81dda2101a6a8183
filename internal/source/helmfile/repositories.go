package helmfile

import (
	"os"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
)

type repository struct {
	Name string `yaml:"name"`
	URL  string `yaml:"url"`
	OCI  bool   `yaml:"oci"`
	// Others holds credentials and the like.
	Others map[string]any `yaml:",inline"`
}

// String leaves out the credentials.
func (r repository) String() string { return r.Name + " " + r.URL }

// open reports whether its address is all that helmfile tells Helm of it.
func (r repository) open() bool {
	variable := strings.ToUpper(strings.ReplaceAll(r.Name, "-", "_")) + "_USERNAME"
	return !r.OCI && len(r.Others) == 0 && os.Getenv(variable) == ""
}

// serves reports whether a subchart names the repository. That of a registry has no scheme, and may be only its host.
func (r repository) serves(subchart chartdir.Dependency) bool {
	named := subchart.Repository
	return named == "@"+r.Name || named == "alias:"+r.Name || strings.Contains(named, strings.TrimSuffix(r.URL, "/"))
}

// repositories returns those of the state that the release's chart or subcharts may come from.
func (r release) repositories(s state) []repository {
	var subcharts []chartdir.Dependency
	if chart := r.localChart(s); chart != "" {
		subcharts = chartdir.DependenciesOf(chart)
	}
	return slices.DeleteFunc(slices.Concat(s.Repositories, s.shared), func(repo repository) bool {
		isListed := slices.ContainsFunc(subcharts, repo.serves)
		return !isListed && len(r.Dependencies) == 0 && !strings.HasPrefix(r.Chart, repo.Name+"/")
	})
}

// sharingRepositories tells each state of those that the others add to Helm's one list. Of two with one name, the last
// to be added before the state counts. A registry is added to no list, but its login serves all.
func sharingRepositories(states []state) []state {
	for i := range states {
		nearestFirst := slices.Clone(states[:i])
		slices.Reverse(nearestFirst)
		for _, other := range append(nearestFirst, states[i+1:]...) {
			for _, repo := range other.Repositories {
				hasName := func(known repository) bool { return known.Name == repo.Name }
				if !slices.ContainsFunc(states[i].Repositories, hasName) && !slices.ContainsFunc(states[i].shared, hasName) {
					states[i].shared = append(states[i].shared, repo)
				}
			}
		}
	}
	return states
}
