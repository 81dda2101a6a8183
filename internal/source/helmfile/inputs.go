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
)

// digest stands for the settings and the files that helmfile makes a release from, but for a chart on disk and for what
// its templates read. It is empty if only a diff can tell.
func (r release) digest(s state, plain func(string) string) string {
	if r.runsPrograms(s) || slices.ContainsFunc(r.otherFiles(s), isTemplate) {
		return ""
	}
	// Other releases, and what was only a means to this one, do not count.
	shared := without(s.all, "filepath", "helmBinary", "releases", "repositories", "environments", "values", "renderedvalues", "bases",
		"helmfiles", "templates", "commonLabels", "hooks")
	own := without(r.all, "chartPath", "needs", "labels")
	settings, err := yaml.Marshal([]any{shared, own, s.Environments[s.environment].KubeContext, fmt.Sprint(r.repositories(s))})
	text := plain(string(settings))
	for _, path := range slices.Concat(r.valuesFiles(s), r.otherFiles(s)) {
		data, readErr := os.ReadFile(path)
		mayBeMissing := cmp.Or(r.all["missingFileHandler"], s.all["missingFileHandler"]) != nil && !strings.Contains(path, "**")
		missing := mayBeMissing && errors.Is(readErr, fs.ErrNotExist)
		if readErr != nil && !missing {
			return ""
		}
		text += fmt.Sprintf("\n%t %d %s", missing, len(data), data)
	}
	if err != nil || mayReferToFiles(text) {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

// mayReferToFiles reports whether a text has a reference of vals whose value may come from the repository. One to a
// server or a variable gives both sides the same, and resolving it would take logins that the job may lack.
func mayReferToFiles(text string) bool {
	outside := []string{
		"awskms", "awssecrets", "awsssm", "azurekeyvault", "bw", "conjur", "doppler", "echo", "envsubst", "gcpsecrets", "gcs", "gitlab", "gkms",
		"hcpvaultsecrets", "httpjson", "infisical", "k8s", "onepasswordconnect", "op", "openbao", "pulumistateapi", "s3", "scw", "tfstateazurerm",
		"tfstategs", "tfstateremote", "tfstates3", "tss", "vault", "yclockbox",
	}
	return slices.ContainsFunc(strings.Split(text, "ref+")[1:], func(reference string) bool {
		backend, _, _ := strings.Cut(reference, "://")
		return !slices.Contains(outside, backend)
	})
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
