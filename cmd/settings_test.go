package cmd

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/settings"
)

// These tests are here, as the keys of the file are the flags of this package.

func TestEachFlagIsAllowedOrRefusedToAPullRequest(t *testing.T) {
	assert.Empty(t, settingsKeys().Undecided(), "add each to a list in internal/source/settings/keys.go")

	keys := settingsKeys()
	known := keys.NewFlags
	keys.NewFlags = func() *pflag.FlagSet { set := known(); set.String("new", "", ""); return set }
	assert.Equal(t, []string{"new"}, keys.Undecided())
	assert.ErrorContains(t, refusal(t, keys, "flags: {new: a}"), "new is refused")
}

func TestASourceRegistersItsPathsFirst(t *testing.T) {
	for _, key := range sourceFlags() {
		flags, set := newBatchFlags()
		require.NoError(t, set.Set(key, "somewhere"))
		chosen, err := chosenSources(flags.sources, nil)
		require.NoError(t, err)
		require.Len(t, chosen, 1, key)
		assert.Equal(t, key+" somewhere", chosen[0].key+" "+chosen[0].path)
	}
}

func TestEachFlagHasAPlaceInTheHelp(t *testing.T) {
	for _, command := range new(app).rootCommand().Commands() {
		help := command.UsageString()
		assert.NotContains(t, help, "\nOther:", "add the flag to helpGroups")
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			assert.Equal(t, !flag.Hidden, regexp.MustCompile(`(?m)^  (-., |    )--`+flag.Name+` `).MatchString(help), "--%s of %s", flag.Name, command.Name())
		})
	}
}

func parsed(t *testing.T, text string) settings.File {
	t.Helper()
	file, err := settingsKeys().Parse(text, "top")
	require.NoError(t, err)
	return file
}

func TestReadingTheSettings(t *testing.T) {
	const text = "---\r\n# Ours.\r\nflags:\r\n  fail-on: [blocker, 'data-loss,orphan']\r\n  kube-version: 1.30\r\n  ignore-file: ignore.txt\r\n  environment: dev\r\n" +
		"targets:\r\n  prod: &prod {helmfile: clusters/prod.yaml, environment: prod, ignore-file: [more.txt], kube-version: '1.31', crds-from: [oci://a/b, ./crds]}\r\n" +
		"  copy: {<<: *prod, kube-version: '1.32'}\r\n  edge: {flux: edge, source: ['https://a=../b', 'https://c=https://d']}\r\n---\r\n"
	targets := settingsKeys().Alone(parsed(t, text)).Targets
	failOn := []string{"blocker", "data-loss", "orphan"}
	prod := settings.Values{
		"fail-on": failOn, "kube-version": {"1.31"}, "ignore-file": {"top/ignore.txt", "top/more.txt"}, "environment": {"prod"},
		"helmfile": {"top/clusters/prod.yaml"}, "crds-from": {"oci://a/b", "top/crds"},
	}
	assert.Equal(t, settings.Section{Name: "prod", Values: prod}, targets[0])
	prod["kube-version"] = []string{"1.32"}
	assert.Equal(t, settings.Section{Name: "copy", Values: prod}, targets[1])
	assert.Equal(t, settings.Values{
		"fail-on": failOn, "kube-version": {"1.30"}, "ignore-file": {"top/ignore.txt"}, "environment": {"dev"},
		"flux": {"top/edge"}, "source": {"https://a=b", "https://c=https://d"},
	}, targets[2].Values)
	assert.Empty(t, parsed(t, "# Nothing yet.\nflags:\n").Targets)
}

func TestMistakesInTheSettings(t *testing.T) {
	published, err := jsonschema.NewCompiler().Compile("../docs/settings.schema.json")
	require.NoError(t, err)
	fitsSchema := func(text string) bool {
		data, err := yaml.YAMLToJSON([]byte(text))
		require.NoError(t, err)
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		require.NoError(t, err)
		return published.Validate(document) == nil
	}
	assert.True(t, fitsSchema("flags: {fail-on: [blocker], kube-version: 1.34, server-side: true, context: 3}\ntargets: {a: {flux: b, max-impact: images}, c: {file: [d]}}"))
	for text, want := range map[string]string{
		"flags:\n  fail-onn: blocker":          `:2: unknown key "fail-onn" (did you mean fail-on?)`,
		"flags: {kubeVersion: a}":              "did you mean kube-version?",
		"flags: {--no-hooks: true}":            "did you mean no-hooks?",
		"targets: {a: {helmfile: b, e: prod}}": "did you mean environment?",
		"targets: {a: {list: b}}":              "did you mean file?",
		"\ntarget: {}\nflag: {}":               `:3: unknown key "flag" (did you mean flags?)`,
		"fail-on: blocker":                     "put it under flags",
		"- a":                                  "must be a map",
		"targets: [a]":                         "targets must be a map",
		"targets: {a: {kube-context: b}}":      "names nothing to plan; give it one of file, helmfile, flux, argocd",
		"targets: {a b: {flux: c}}":            "a target's name",
		"targets: {a: {flux: b, output: x}}":   "holds for the whole report",
		"flags: {base: main}":                  "give --base to the command",
		"flags: {no-hooks: maybe}":             "give true or false",
		"flags: {max-impact: small}":           "choose one of none, metadata",
		"flags: {kube-version: [a, b]}":        "give one value",
		"flags: {kube-version: }":              "give a value",
		"flags: {allow: [{a: b}]}":             "as on the command line",
	} {
		_, err := settingsKeys().Parse(text, ".")
		assert.ErrorContains(t, err, want, text)
		assert.False(t, fitsSchema(text), text)
	}
	// These are beyond the schema.
	for text, want := range map[string]string{
		"flags: {fail-on: dataloss}":               "did you mean data-loss?",
		"flags: {no-hooks: true,\nno-hooks: true}": `:2: the key "no-hooks" is there twice`,
		"targets: {a: {flux: b,\nenvironment: c}}": ":2: environment needs helmfile",
		"flags: [":            "line 1",
		"flags: &a {<<: *a} ": "cannot have <<",
	} {
		_, err := settingsKeys().Parse(text, ".")
		assert.ErrorContains(t, err, want, text)
	}
}

func refusal(t *testing.T, keys settings.Keys, text string) error {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, ".git"), 0o700))
	file, err := keys.Parse(text, dir)
	require.NoError(t, err)
	return keys.Refuse(file, settings.Stranger{Guard: &checkout.Guard{}, Dir: dir, Reads: func(string, bool) bool { return true }})
}

func TestAStrangersSettings(t *testing.T) {
	for flag, want := range map[string]string{
		"show-secrets: true": "show secrets", "mask-secrets: false": "show secrets", "dry-run: server": "show secrets",
		"diff-tool: sh": "name a program", "kubeconfig: a": "name a program",
		"output-file: plan=a": "write a file", "dependency-update: true": "write a file",
		"kube-apiserver: 'https://a'": "token", "repository-config: a": "token",
		"ignore-file: ../a": "leaves the repository", "policy: /etc": "leaves the repository", "allow-file: .git/config": "enters .git",
		"state-values-file: ../a": "leaves", "file: ../a": "leaves", "argocd: /": "leaves", "values: ../a": "leaves", "source: 'https://a=../b'": "leaves",
	} {
		assert.ErrorContains(t, refusal(t, settingsKeys(), "flags: {"+flag+"}"), want, flag)
	}
	assert.NoError(t, refusal(t, settingsKeys(), "flags: {show-secrets: false, mask-secrets: true, policy: policies, kube-context: a, output: markdown}"))
}

func TestTheStricterSettingsCount(t *testing.T) {
	for _, c := range []struct{ base, head, counts, told string }{
		{"fail-on: [blocker, orphan]", "fail-on: note", "fail-on=blocker,orphan,note", `adds --fail-on "note"|removes --fail-on "blocker"|removes --fail-on "orphan"`},
		{"include-crds: true", "include-crds: false", "include-crds=true", "removes --include-crds"},
		{"", "no-hooks: true", "", "adds --no-hooks"},
		{"no-hooks: true", "", "", "removes --no-hooks"},
		{"suppress: Secret", "suppress: '*'", "suppress=Secret", "changes --suppress"},
		{"max-impact: images", "", "max-impact=images", "removes --max-impact"},
		{"max-impact: images", "max-impact: review", "max-impact=images", "changes --max-impact"},
		{"max-impact: images", "max-impact: none", "max-impact=none", "changes --max-impact"},
		{"target-kube-version: '1.34'", "target-kube-version: '1.9'", "target-kube-version=1.34", "changes --target-kube-version"},
		{"target-kube-version: '1.34'", "target-kube-version: '1.35'", "target-kube-version=1.35", "changes --target-kube-version"},
		{"kube-version: '1.33'", "kube-version: '1.34'", "kube-version=1.34", "changes --kube-version"},
		{"diff-tool: sh", "", "", ""},
		{"context: 1", "context: 2", "context=2", ""},
		{"mask: [a, b]", "mask: [b, a], no-hooks: false", "mask=a,b", ""},
	} {
		for _, form := range []string{"flags: {%s}\ntargets: {a: {flux: b}}", "targets: {a: {flux: b, %s}}"} {
			if strings.Contains(form, "b, %s") && strings.Contains(c.base, "diff-tool") {
				continue
			}
			inForce := settingsKeys().Stricter(parsed(t, fmt.Sprintf(form, c.head)), parsed(t, fmt.Sprintf(form, c.base)))
			require.Len(t, inForce.Targets, 1)
			var counts []string
			for key, values := range inForce.Targets[0].Values {
				if key != "flux" && len(values) > 0 {
					counts = append(counts, key+"="+strings.Join(values, ","))
				}
			}
			assert.Equal(t, c.counts, strings.Join(counts, " "), c)
			assert.Equal(t, c.told, strings.ReplaceAll(toldOf(inForce.Edits), " for the target a", ""), c)
		}
	}
}

func toldOf(edits []check.RuleEdit) string {
	var told []string
	for _, edit := range edits {
		told = append(told, string(edit.Verb)+" "+strings.TrimSuffix(edit.Rule, " in "+settings.Name))
	}
	return strings.Join(told, "|")
}

func TestAPullRequestCannotTakeATargetAway(t *testing.T) {
	const base = "flags: {include-crds: true}\ntargets: {a: {helmfile: one, fail-on: orphan}}"
	for targets, want := range map[string][2]string{
		"a: {helmfile: one, fail-on: orphan}":                      {"a top/one", ""},
		"b: {helmfile: one}":                                       {"b top/one", `removes --fail-on "orphan" for the target b`},
		"a: {helmfile: one, fail-on: orphan, include-crds: false}": {"a top/one", "removes --include-crds for the target a"},
		"a: {helmfile: two, fail-on: orphan}":                      {"a top/two|former a top/one", "changes --helmfile for the target a"},
		"a: {helmfile: one, fail-on: orphan, selector: x=y}":       {"a top/one|former a top/one", "adds --selector for the target a"},
		"b: {helmfile: two, fail-on: orphan, no-hooks: true}": {
			"b top/two|former a top/one", `adds the target b|adds --fail-on "orphan" for the target b|adds --no-hooks for the target b|removes the target a`,
		},
	} {
		inForce := settingsKeys().Stricter(parsed(t, "flags: {include-crds: true}\ntargets: {"+targets+"}"), parsed(t, base))
		var planned []string
		for _, target := range inForce.Targets {
			planned = append(planned, map[bool]string{true: "former "}[target.Former]+target.Name+" "+target.Values["helmfile"][0])
			assert.Equal(t, []string{"orphan", "true"}, slices.Concat(target.Values["fail-on"], target.Values["include-crds"], target.Values["no-hooks"]), targets)
			assert.False(t, target.Former && len(target.Values["selector"]) > 0, targets)
		}
		assert.Equal(t, want, [2]string{strings.Join(planned, "|"), toldOf(inForce.Edits)}, targets)
	}
}

func TestTheSampleForARepositoryIsAFileThatWouldDo(t *testing.T) {
	for example, want := range map[string]string{"flux": "flux clusters/prod", "argocd": "argocd apps", "platform": "helmfile helmfile.yaml|file releases.yaml"} {
		seen := settingsKeys().Discover("../examples/" + example)
		var found []string
		for _, one := range seen {
			found = append(found, one.Key+" "+one.Path)
		}
		assert.Equal(t, want, strings.Join(found, "|"))
		assert.Len(t, parsed(t, settings.Sample(seen)).Targets, len(seen))
	}
}

func TestHintAtBaseOnlyWithoutAKubeconfig(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	units := make([]source.Unit, 2)
	units[0].Cluster.Kubeconfig, units[1].Cluster.Kubeconfig, units[1].Cluster.APIServer = os.DevNull, os.DevNull, "https://cluster.invalid"
	hintAtBase(units)
	assert.Contains(t, units[0].ClusterHint, "--base")
	assert.Empty(t, units[1].ClusterHint)
}

func FuzzSettings(f *testing.F) {
	f.Add("flags: &a {fail-on: [blocker]}\ntargets: {a: {<<: *a, flux: b}}", "targets: {b: {file: c, no-hooks: true}}")
	f.Fuzz(func(t *testing.T, headText, baseText string) {
		keys := settingsKeys()
		head, _ := keys.Parse(headText, ".")
		base, _ := keys.Parse(baseText, ".")
		require.Empty(t, keys.Stricter(head, head).Edits)
		for _, target := range keys.Stricter(head, base).Targets {
			require.Empty(t, target.Values["diff-tool"])
		}
	})
}
