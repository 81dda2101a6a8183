package helmfile

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	byhelmfile "github.com/helm-diff2/helm-diff2/internal/deploy/helmfile"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

func realHelmfile(t *testing.T) string {
	path, err := exec.LookPath("helmfile")
	if (err != nil && os.Getenv("CI") == "") || runtime.GOOS == "windows" {
		t.Skip("it needs helmfile on PATH, and a shell")
	}
	require.NoError(t, err)
	return path
}

// A Go program holds the tags of all its structs. helmfile is given each of those names as a key, and refuses the ones that it has not.
func TestEveryKeyOfHelmfileIsAccountedFor(t *testing.T) {
	program := realHelmfile(t)
	binary, err := os.ReadFile(program)
	require.NoError(t, err)
	names, name := map[string]bool{}, regexp.MustCompile(`^\w+`)
	for tag := range bytes.SplitSeq(binary, []byte(`yaml:"`)) {
		names[string(name.Find(tag))] = true
	}
	delete(names, "")
	table := `{"` + strings.Join(slices.Sorted(maps.Keys(names)), `": null, "`) + `": null}`
	path := filepath.Join(t.TempDir(), "helmfile.yaml")
	require.NoError(t, os.WriteFile(path, []byte("helmDefaults: "+table+"\nreleases: ["+table+"]\n"), 0o600))
	said, err := exec.CommandContext(t.Context(), program, "--file", path, "build").CombinedOutput()
	require.Error(t, err)

	known := slices.Concat(diffKeys(), syncKeys(), idleKeys(), slices.Collect(maps.Keys(uncheckedKeys())))
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(known))), len(known), "a key is in two lists")
	for _, spec := range []string{"HelmSpec", "ReleaseSpec"} {
		var accepted []string
		for key := range names {
			if !bytes.Contains(said, []byte("field "+key+" not found in type state."+spec)) {
				accepted = append(accepted, key)
			}
		}
		assert.Subset(t, accepted, []string{"historyMax", "trackMode"}, "the tags were not found")
		assert.Empty(t, slices.DeleteFunc(accepted, func(key string) bool { return slices.Contains(known, key) }), "new keys of %s; add them to keys.go", spec)
	}
}

// The Helm here only writes down what it is asked.
func TestUpgradeFlagsAreThoseOfHelmfileSync(t *testing.T) {
	program, dir := realHelmfile(t), t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"app/Chart.yaml": {Data: []byte("{apiVersion: v2, name: app, version: 1.0.0}")},
		"helm":           {Mode: 0o700, Data: []byte("#!/bin/sh\ncase $1 in version) echo v4.2.0;; upgrade) echo \"$*\" >> " + dir + "/asked;; esac\n")},
		"helmfile.yaml": {Data: []byte(`
helmDefaults: {wait: true, skipCRDs: true, historyMax: 3, verify: true, syncArgs: [--no-hooks]}
commonLabels: {team: shop}
releases:
  - {name: plain, chart: ./app}
  - {name: off, chart: ./app, wait: false, verify: false, createNamespace: false, historyMax: 0}
  - {name: forced, chart: ./app, force: true, atomic: true, waitForJobs: true}
  - {name: labelled, namespace: shop, chart: ./app, forceConflicts: true, syncReleaseLabels: true, labels: {owner: us, tier: web}}
  - {name: legacy, chart: ./app, trackMode: helm-legacy}
  - {name: tracked, chart: ./app, trackMode: kubedog, waitForJobs: true}
`)},
	}))
	helmfile := func(subcommand string) []byte {
		command := exec.CommandContext(t.Context(), program, "--helm-binary", filepath.Join(dir, "helm"), "--file", filepath.Join(dir, "helmfile.yaml"), subcommand)
		command.Env = append(os.Environ(), "KUBECONFIG="+filepath.Join(dir, "none"), "KUBERNETES_SERVICE_HOST=", "HELMFILE_UPGRADE_NOTICE_DISABLED=true")
		output, err := command.Output()
		require.NoError(t, err)
		return output
	}
	states, err := parseStates(helmfile("build"), "default")
	require.NoError(t, err)
	helmfile("sync")
	asked, err := os.ReadFile(filepath.Join(dir, "asked"))
	require.NoError(t, err)

	joined, ofTheDiff := regexp.MustCompile(`(--labels|--history-max) `), regexp.MustCompile(` --namespace \w+| --reset-values`)
	require.Len(t, states[0].Releases, 6)
	for _, r := range states[0].Releases {
		line := regexp.MustCompile(`upgrade --install ` + r.Name + ` \S+(.*)`).FindStringSubmatch(string(asked))
		require.NotNil(t, line, r.Name)
		want := strings.Fields("--install" + joined.ReplaceAllString(ofTheDiff.ReplaceAllString(line[1], ""), "$1="))
		assert.ElementsMatch(t, want, Options{}.asSynced(states[0], r, source.Release{Args: r.upgradeFlags(states[0])}).Args, r.Name)
	}
}

func TestDiffArgsChangeNoDeploy(t *testing.T) {
	states, err := parseStates([]byte(`
helmDefaults:
  diffArgs: [--set a=old --context 3, --values old.yaml, -fold.yaml, --version=1 --take-ownership --suppress Secret]
  syncArgs: [--set a=early]
releases: [{name: r, createNamespace: false}]`), "default")
	require.NoError(t, err)
	ofDiff := "--version 2 --values own --set a=new --reset-values " +
		"--set a=old --context 3 --values copy -fold.yaml --version=1 --take-ownership --suppress Secret --set of=args"
	want := "--version 2 --install --set a=early --history-max=10 --values own --set a=new --reset-values --context 3 --suppress Secret --set of=args"
	assert.Equal(t, strings.Fields(want), states[0].Releases[0].syncArguments(states[0], strings.Fields(ofDiff)))
}

func TestWhatIsNotChecked(t *testing.T) {
	for text, want := range map[string]string{
		"releases: [{chart: a/b, timeout: 5, wait: true}]":                              "",
		"helmDefaults: {novel: false, count: 0}\nreleases: [{chart: a/b}]":              "",
		"helmDefaults: {novel: true}\nreleases: [{chart: a/b, novel: false}]":           "",
		"helmDefaults: {novel: true}\nreleases: [{chart: a/b}]":                         "novel is newer",
		"releases: [{chart: a/b, trackFailOnError: true}]":                              "trackFailOnError fails the deploy",
		"releases: [{chart: a/b, verify: true, keyring: absent.gpg}]":                   "cannot read the keyring",
		"releases: [{chart: a/b, verify: true, keyring: keys.go}]":                      "",
		"releases: [{chart: 'oci://a/b', verify: true, keyring: absent.gpg}]":           "",
		"repositories: [{name: a, verify: true, keyring: x}]\nreleases: [{chart: a/b}]": "cannot read the keyring",
	} {
		states, err := parseStates([]byte(text), "default")
		require.NoError(t, err)
		notes := Options{}.asSynced(states[0], states[0].Releases[0], source.Release{}).Wrapper.(byhelmfile.Settings).Unchecked
		if want == "" {
			assert.Empty(t, notes, text)
		} else if assert.Len(t, notes, 1, text) {
			assert.Contains(t, notes[0].Message, want)
		}
	}
}
