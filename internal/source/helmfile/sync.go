package helmfile

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	byhelmfile "github.com/helm-diff2/helm-diff2/internal/deploy/helmfile"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/plan"
)

// What `helmfile sync` does with a release, and `helmfile diff` does not show.

func (s state) defaults() map[string]any {
	defaults, _ := s.all["helmDefaults"].(map[string]any)
	return defaults
}

// setting returns the release's value of a key, or else that of helmDefaults, or else the fallback.
func setting[T any](r release, s state, key string, fallback T) T {
	for _, table := range []map[string]any{r.all, s.defaults()} {
		if value, isSet := table[key].(T); isSet {
			return value
		}
	}
	return fallback
}

func (r release) upgradeFlags(s state) []string {
	isOn := func(key string) bool { return setting(r, s, key, false) }
	trackMode := setting(r, s, "trackMode", "helm")
	helmWaits := trackMode != "kubedog"
	flags := []string{"--install"}
	for _, f := range []struct {
		flag  string
		given bool
	}{
		{"--force-replace", isOn("force")},
		{"--force-conflicts", isOn("forceConflicts")},
		{"--create-namespace", setting(r, s, "createNamespace", true)},
		{"--skip-crds", isOn("skipCRDs")},
		{"--atomic", isOn("atomic") || isOn("rollbackOnFailure")},
		{"--wait", isOn("wait") && helmWaits && trackMode != "helm-legacy"},
		{"--wait=legacy", isOn("wait") && trackMode == "helm-legacy"},
		{"--wait-for-jobs", isOn("waitForJobs") && helmWaits},
		{"--labels=" + r.recordLabels(s), r.recordLabels(s) != ""},
	} {
		if f.given {
			flags = append(flags, f.flag)
		}
	}
	flags = append(flags, strings.Fields(strings.Join(s.Defaults.SyncArgs, " "))...)
	// helmfile always passes this, and last.
	return append(flags, "--history-max="+strconv.Itoa(setting(r, s, "historyMax", 10)))
}

// recordLabels returns the value of --labels. A release cannot switch off the syncReleaseLabels of helmDefaults.
func (r release) recordLabels(s state) string {
	if r.all["syncReleaseLabels"] != true && s.defaults()["syncReleaseLabels"] != true {
		return ""
	}
	helmsOwn := []string{"", "name", "owner", "status", "version", "createdAt", "modifiedAt"}
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(r.Labels)) {
		if !slices.Contains(helmsOwn, key) {
			pairs = append(pairs, key+"="+r.Labels[key])
		}
	}
	return strings.Join(pairs, ",")
}

// syncSettings returns those for which `upgrade` has no flag.
func (r release) syncSettings(s state) byhelmfile.Settings {
	settings := byhelmfile.Settings{
		HelmBinary: s.helm.version, Unchecked: slices.Concat(s.helm.unchecked, r.unchecked(s)), Cascade: setting(r, s, "cascade", ""),
		ReinstallIfForbidden: r.all["updateStrategy"] == "reinstallIfForbidden", RecreatePods: setting(r, s, "recreatePods", false),
	}
	for _, key := range []string{"forceConflicts", "rollbackOnFailure"} {
		if setting(r, s, key, false) {
			settings.NeedHelm4 = append(settings.NeedHelm4, key)
		}
	}
	if len(r.Hooks) > 0 || s.all["hooks"] != nil {
		settings.Hooks = fmt.Sprint(r.all["hooks"], s.all["hooks"])
	}
	settings.RunsHooks = slices.ContainsFunc(r.Hooks, func(h hook) bool {
		return slices.Contains(h.Events, "preapply") || slices.Contains(h.Events, "presync") || slices.Contains(h.Events, "postsync")
	})
	// helmfile runs the hooks of a whole file only to prepare and to clean up.
	for _, event := range []string{"preapply", "presync"} {
		if i := slices.IndexFunc(r.Hooks, func(h hook) bool { return slices.Contains(h.Events, event) }); i >= 0 {
			settings.FirstHook = plan.Object{Kind: event, Name: filepath.Base(cmp.Or(r.Hooks[i].Command, "kubectl"))}
		}
	}
	return settings
}

// asSynced completes a release that has the arguments of its diff and of its upgrade.
func (o Options) asSynced(s state, r release, whole source.Release) source.Release {
	settings := r.syncSettings(s)
	if flags, checked := o.verifyFlags(s, r); checked {
		whole.Args = slices.Concat(flags, whole.Args)
	} else {
		settings.Unchecked = append(settings.Unchecked, side.Unchecked{
			Message: "helmfile has the chart's signature verified, but this job cannot read the keyring.", Fix: "To have it checked, give the job that file",
		})
	}
	if o.underBase {
		if settings.Ciphertext = ciphertextOf(s, whole.Args); settings.Ciphertext != "" {
			settings.Unchecked = append(settings.Unchecked, undecrypted())
		}
	}
	whole.Wrapper, whole.Inputs = settings, fmt.Sprint(r.repositories(s), settings)
	return whole
}

// verifyFlags reports false if the chart is to be verified, and cannot be here. helmfile verifies that of a registry itself.
func (o Options) verifyFlags(s state, r release) (flags []string, checked bool) {
	var from repository
	for _, repo := range s.Repositories {
		if strings.HasPrefix(r.Chart, repo.Name+"/") {
			from = repo
		}
	}
	verifies := setting(r, s, "verify", false) || r.all["verify"] == nil && from.Others["verify"] == true
	if !verifies || from.OCI || strings.HasPrefix(r.Chart, "oci://") {
		return nil, true
	}
	// Helm refuses to verify a folder, whatever the keys.
	if info, err := os.Stat(r.localChart(s)); err == nil && info.IsDir() {
		return []string{"--verify"}, true
	}
	own, _ := r.all["keyring"].(string)
	ofRepository, _ := from.Others["keyring"].(string)
	keyring := s.path(cmp.Or(own, ofRepository, setting(r, s, "keyring", "")))
	if keyring == "" {
		return []string{"--verify"}, exists(cmdline.DefaultKeyring())
	}
	return []string{"--verify", "--keyring", keyring}, o.Guard.Check(keyring, s.dir) == nil && exists(keyring)
}
