package terraform

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/plan"
)

type tree = map[string]any

func parsed(t testing.TB, text string) (value tree) {
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

// web returns the attributes of a release under the provider 3.1, with more of them as JSON without the braces.
func web(t testing.TB, more string) tree {
	attributes := tree{"name": "web", "namespace": "shop", "chart": "./old", "take_ownership": false, "set_wo_revision": nil}
	maps.Copy(attributes, parsed(t, "{"+more+"}"))
	return attributes
}

// changeOf returns an item of resource_changes. marks are more fields of its change.
func changeOf(t testing.TB, address, actions string, before, after tree, marks string) tree {
	change := parsed(t, "{"+marks+"}")
	change["actions"], change["before"], change["after"] = strings.Fields(actions), before, after
	words := strings.Split(strings.Split(address, "[")[0], ".")
	kind := words[0]
	if strings.Contains(address, releaseType) {
		kind = releaseType
	}
	return tree{"address": address, "mode": "managed", "type": kind, "change": change}
}

// planOf returns the JSON of a plan. more are its other fields.
func planOf(t testing.TB, more string, changes ...tree) string {
	file := parsed(t, "{"+more+"}")
	file["format_version"], file["planned_values"], file["resource_changes"] = "1.2", tree{}, changes
	text, err := json.Marshal(file)
	require.NoError(t, err)
	return string(text)
}

const (
	settings = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {all: {{ toJson .Values | quote }}, size: "{{ int .Values.size | add 1 }}"}}
{{ if eq (toString .Values.mode) "known-after-apply" }}{{ fail "no such mode" }}{{ end }}`
	claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
)

// read returns the batch of a plan with no cluster, in a folder that has the charts old and new, of which only the first has a claim.
func read(t testing.TB, text string, contexts ...string) (source.Batch, source.Tools, error) {
	t.Chdir(t.TempDir())
	// With no Helm to be found, the built-in one renders.
	t.Setenv("PATH", "")
	for name, content := range map[string]string{
		"plan.json": text, "old/Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}", "new/Chart.yaml": "{apiVersion: v2, name: app, version: 2.0.0}",
		"old/templates/settings.yaml": settings, "new/templates/settings.yaml": settings, "old/templates/claim.yaml": claim,
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	}
	guard := &checkout.Guard{}
	request := source.Request{Path: "plan.json", Head: source.Checkout{Guard: guard}, Tools: source.Tools{
		Loader: load.New(load.Settings{Guard: guard}), Clusters: &deploy.Clusters{}, Pins: helm.NewPins(), Secrets: &secrets.Set{},
	}}
	request.Like.Namespace, request.Like.Flags.DryRun, request.Like.Input.KubeVersion = "default", deploy.DryRunClient, "1.34.0"
	batch, err := (&Source{contexts: contexts}).Read(t.Context(), request, cmdline.Reader{})
	return batch, request.Tools, err
}

func planned(t testing.TB, text string) (releases []plan.Release) {
	batch, tools, err := read(t, text)
	require.NoError(t, err)
	results, err := run.New(tools).Batch(t.Context(), batch, run.BatchOptions{Concurrency: 2})
	require.NoError(t, err)
	for _, result := range results {
		releases = append(releases, result.Release)
	}
	return releases
}

// summaries has for each release its name, operation and status, its changes, and after a ! the code of each finding.
func summaries(releases []plan.Release) (all []string) {
	for _, r := range releases {
		var details []string
		for _, change := range r.Changes {
			details = append(details, string(change.Action)+"="+change.Name)
		}
		for _, finding := range r.Findings {
			// A test binary does not know the version of its own libraries.
			if !strings.Contains(finding.Message, "is newer than the v3.0.0") {
				details = append(details, "!"+string(finding.Code))
			}
		}
		slices.Sort(details)
		all = append(all, strings.Join(append([]string{r.Name + ":", string(r.Operation), string(r.Status)}, slices.Compact(details)...), " "))
	}
	return all
}
