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

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
)

// digest stands for the settings and the files that helmfile makes a release from, but for a chart on disk and for what
// its values come to. It is empty if only a diff can tell.
func (r release) digest(s state, base *checkout.Base) string {
	inlinePatches, _ := yaml.Marshal(r.patches()) // They were decoded from YAML.
	evaluatesPatches := goesToVals(inlinePatches) || slices.ContainsFunc(s.files("", r.patches()), isEvaluated)
	if r.runsPrograms(s) || evaluatesPatches || slices.ContainsFunc(r.otherFiles(s), isTemplate) {
		return ""
	}
	// Other releases, and what was only a means to this one, do not count.
	shared := without(s.all, "filepath", "helmBinary", "releases", "repositories", "environments", "values", "renderedvalues", "bases",
		"helmfiles", "templates", "commonLabels", "hooks")
	own := without(r.all, "chartPath", "needs", "labels")
	settings, err := yaml.Marshal([]any{shared, own, s.Environments[s.environment].KubeContext, fmt.Sprint(r.repositories(s)),
		s.helm.version.Version, r.recordLabels(s), ciphertextOf(s, nil)})
	text := base.Plain(string(settings))
	for _, path := range slices.Concat(r.valuesFiles(s), r.otherFiles(s)) {
		data, readErr := os.ReadFile(path)
		mayBeMissing := cmp.Or(r.all["missingFileHandler"], s.all["missingFileHandler"]) != nil && !strings.Contains(path, "**")
		missing := mayBeMissing && errors.Is(readErr, fs.ErrNotExist)
		if readErr != nil && !missing {
			return ""
		}
		// The base's copy may have been redirected.
		content := base.AsDeployed(string(data))
		text += fmt.Sprintf("\n%t %d %s", missing, len(content), content)
	}
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

func without(table map[string]any, keys ...string) map[string]any {
	table = maps.Clone(table)
	maps.DeleteFunc(table, func(key string, _ any) bool { return slices.Contains(keys, key) })
	return table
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
