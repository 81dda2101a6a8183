package helmfile

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-diff2/helm-diff2/internal/textfile"
)

// digest stands for all that helmfile makes a release from, but for a chart on disk. It is empty if only a diff can tell.
// embedded holds the release's values with their templates evaluated, if it has any.
func (r release) digest(s state, embedded []any, plain func(string) string) string {
	files := r.otherFiles(s)
	if r.runsPrograms(s) || slices.ContainsFunc(files, isTemplate) {
		return ""
	}
	if r.templated(s) && embedded == nil {
		return ""
	}
	if embedded == nil {
		files = append(files, r.valuesFiles(s)...)
	}
	// Other releases, and what was only a means to this one, do not count.
	shared := without(s.all, "filepath", "helmBinary", "releases", "repositories", "environments", "values", "renderedvalues", "bases",
		"helmfiles", "templates", "commonLabels", "hooks")
	own := without(r.all, "chartPath", "needs", "labels")
	settings, err := yaml.Marshal([]any{shared, own, embedded, s.Environments[s.environment].KubeContext, r.repositories(s)})
	text := plain(string(settings))
	for _, path := range files {
		data, readErr := os.ReadFile(path)
		// missingFileHandler may allow that.
		missing := errors.Is(readErr, fs.ErrNotExist) && !strings.Contains(path, "**")
		if readErr != nil && !missing {
			return ""
		}
		text += fmt.Sprintf("\n%t %d %s", missing, len(data), data)
	}
	// These references of vals lead to files of the repository.
	refersToFile := func(kind string) bool { return strings.Contains(text, "ref+"+kind+"://") }
	if err != nil || slices.ContainsFunc([]string{"file", "sops", "tfstate", "exec"}, refersToFile) {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

func without(table map[string]any, keys ...string) map[string]any {
	table = maps.Clone(table)
	maps.DeleteFunc(table, func(key string, _ any) bool { return slices.Contains(keys, key) })
	return table
}

func isTemplate(path string) bool { return strings.HasSuffix(path, ".gotmpl") }

// templated reports whether its values may hang on the environment, on other files, or on programs.
func (r release) templated(s state) bool {
	return slices.ContainsFunc(r.Values, func(entry any) bool { name, _ := entry.(string); return isTemplate(name) }) ||
		slices.ContainsFunc(r.valuesFiles(s), isTemplate)
}

// runsPrograms reports whether the release may be made from files that it does not name.
func (r release) runsPrograms(s state) bool {
	hooks := slices.Concat(s.Hooks, r.Hooks)
	hasHook := func(event string) bool {
		return slices.ContainsFunc(hooks, func(h hook) bool { return slices.Contains(h.Events, event) })
	}
	// `build` runs no hook of a release that has patches, and by its end a cleanup has removed what the others made.
	madeUnseen := hasHook("cleanup") || len(r.patches()) > 0
	arguments := strings.Fields(strings.Join(slices.Concat(s.Defaults.Args, s.Defaults.DiffArgs, s.Defaults.SyncArgs), " "))
	namesFiles := slices.ContainsFunc(arguments, func(argument string) bool {
		return slices.ContainsFunc([]string{"-f", "--values", "--set-file", "--post-renderer"}, func(flag string) bool { return strings.HasPrefix(argument, flag) })
	})
	chart := r.localChart(s)
	isKustomization := chart != "" && filepath.Ext(chart) != ".tgz" && !exists(filepath.Join(chart, "Chart.yaml"))
	return slices.Contains([]bool{
		hasHook("prepare") && madeUnseen, namesFiles, isKustomization, len(r.Dependencies) > 0, cmp.Or(r.PostRenderer, s.Defaults.PostRenderer) != "",
	}, true)
}

type repository struct {
	Name string `yaml:"name"`
	URL  string `yaml:"url"`
	OCI  bool   `yaml:"oci"`
}

// repositories returns those of the state that the release's chart or subcharts may come from.
func (r release) repositories(s state) []repository {
	var listed string
	if chart := r.localChart(s); chart != "" {
		for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
			if info, err := os.Stat(filepath.Join(chart, name)); err == nil && info.Mode().IsRegular() {
				text, _ := textfile.Read(filepath.Join(chart, name)) // The planner tells of that.
				listed += text
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Repositories), func(repo repository) bool {
		isListed := slices.ContainsFunc([]string{strings.TrimSuffix(repo.URL, "/"), "@" + repo.Name, "alias:" + repo.Name},
			func(word string) bool { return strings.Contains(listed, word) })
		return !isListed && len(r.Dependencies) == 0 && !strings.HasPrefix(r.Chart, repo.Name+"/")
	})
}
