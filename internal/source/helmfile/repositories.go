package helmfile

import (
	"os"
	"slices"
	"strings"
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

// repositories returns those of the state that the release's chart or subcharts may come from.
func (r release) repositories(s state) []repository {
	var listed string
	if chart := r.localChart(s); chart != "" {
		listed = chartFiles(chart)
	}
	return slices.DeleteFunc(slices.Clone(s.Repositories), func(repo repository) bool {
		isListed := slices.ContainsFunc([]string{strings.TrimSuffix(repo.URL, "/"), "@" + repo.Name, "alias:" + repo.Name},
			func(word string) bool { return strings.Contains(listed, word) })
		return !isListed && len(r.Dependencies) == 0 && !strings.HasPrefix(r.Chart, repo.Name+"/")
	})
}
