package run

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/clientcmd"
	kubeconfig "k8s.io/client-go/tools/clientcmd/api"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

const (
	widgetCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`
	widget = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: one}\n"
	// widgetIfServed builds the name of the API, so that no search through the chart would find it.
	widgetIfServed = "{{ if .Capabilities.APIVersions.Has (printf \"%s.%s/v1\" \"example\" \"com\") }}\n" + widget + "{{ end }}"
	widgetIfAsked  = "{{ if .Capabilities.APIVersions.Has \"example.com/v1\" }}\n" + widget + "{{ end }}"
	broken         = `{{ fail "no luck" }}`
	// kubeVersion is given, as a test binary does not know the version of its own libraries.
	kubeVersion = "1.34.0"
)

func configMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {key: %q}\n", name, value)
}

// listed is a release in the namespace shop, with a chart of one template.
type listed struct {
	name, template string
	// chart is the chart's name, if that is not the release's.
	chart  string
	needs  []int
	absent bool
	edit   func(*source.Unit)
}

// workIn makes an empty folder the working one, and leaves no program but git to be found, so that the built-in Helm renders.
func workIn(t *testing.T) {
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	bin := t.TempDir()
	require.NoError(t, os.Symlink(git, filepath.Join(bin, "git")))
	t.Setenv("PATH", bin)
	t.Chdir(t.TempDir())
}

func write(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

// writeChart returns the chart's path.
func writeChart(t *testing.T, folder, name, template string) string {
	write(t, folder+"/Chart.yaml", "{apiVersion: v2, name: "+name+", version: 1.0.0}")
	write(t, folder+"/templates/all.yaml", template)
	return "./" + folder
}

func target(name string) Target { return Target{Name: name, Namespace: "shop"} }

// listOf writes the charts, and returns their units for a plan with no cluster.
func listOf(t *testing.T, releases ...listed) (all source.List) {
	for _, r := range releases {
		unit := byHelm(target(r.name), deploy.Flags{Checks: deploy.Checks{DryRun: deploy.DryRunClient}, AllowUnreleased: true})
		unit.Needs, unit.Absent, unit.Fingerprint = r.needs, r.absent, "flags and files"
		unit.Input.Source.Chart = writeChart(t, r.name, cmp.Or(r.chart, r.name), r.template)
		unit.Input.KubeVersion = kubeVersion
		if r.edit != nil {
			r.edit(&unit)
		}
		all.Units = append(all.Units, unit)
	}
	return all
}

func planner(guard *checkout.Guard) *Planner {
	return New(source.Tools{Loader: load.New(load.Settings{Guard: guard}), Clusters: &deploy.Clusters{}, Pins: helm.NewPins()})
}

// pullRequest commits the base's charts, and leaves the head's in the working tree.
func pullRequest(t *testing.T, before, after []listed) (*Planner, source.Batch) {
	workIn(t)
	old := listOf(t, before...)
	for _, args := range []string{"init", "add --all", "-c user.name=test -c user.email=test@example.com commit --allow-empty --message base"} {
		out, err := exec.Command("git", strings.Fields(args)...).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	head := listOf(t, after...)
	commit, err := checkout.Open(t.Context(), ".", "HEAD", filepath.Join(t.TempDir(), "base"))
	require.NoError(t, err)
	for i := range old.Units {
		old.Units[i].Input.Origin.Base = commit
	}
	return planner(&checkout.Guard{Base: commit}), source.Batch{Head: head, Base: &old}
}

// summary has a plan's name, operation and status, its changes, and after a ! the code of each finding.
func summary(result Result) string {
	r := result.Release
	words := []string{r.Name + ":", string(r.Operation), string(r.Status)}
	if r.SameInputs {
		words = append(words, "skipped")
	}
	for _, change := range r.Changes {
		words = append(words, string(change.Action)+"="+change.Name)
	}
	for _, finding := range r.Findings {
		words = append(words, "!"+string(finding.Code))
	}
	return strings.Join(slices.Compact(words), " ")
}

func summaries(t *testing.T, p *Planner, batch source.Batch, options BatchOptions) (all []string) {
	options.Concurrency = cmp.Or(options.Concurrency, 4)
	results, err := p.Batch(t.Context(), batch, options)
	require.NoError(t, err)
	for _, result := range results {
		all = append(all, summary(result))
		if result.Release.Error != "" {
			t.Log(result.Release.Error)
		}
	}
	return all
}

// revision is one that Helm has recorded in the namespace shop.
type revision struct {
	name, chart, status, manifest string
	number                        int
}

func (r revision) secret(t *testing.T) map[string]any {
	record, err := json.Marshal(map[string]any{
		"name": r.name, "namespace": "shop", "version": r.number, "info": map[string]any{"status": r.status},
		"chart":    map[string]any{"metadata": map[string]any{"name": r.chart, "version": "1.0.0"}},
		"manifest": "---\n# Source: " + r.chart + "/templates/all.yaml\n" + r.manifest,
	})
	require.NoError(t, err)
	return map[string]any{
		"apiVersion": "v1", "kind": "Secret", "data": map[string]any{"release": []byte(base64.StdEncoding.EncodeToString(record))},
		"metadata": map[string]any{
			"name": fmt.Sprintf("sh.helm.release.v1.%s.v%d", r.name, r.number), "namespace": "shop",
			"labels": labels.Set{"owner": "helm", "name": r.name, "status": r.status, "version": strconv.Itoa(r.number)},
		},
	}
}

// serve starts an API server that has the namespace shop, the ConfigMap of the release web, these records, and nothing else.
func serve(t *testing.T, revisions ...revision) cluster.Settings {
	routes := http.NewServeMux()
	answer := func(path string, body func(*http.Request) any) {
		routes.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			assert.NoError(t, json.NewEncoder(w).Encode(body(r)))
		})
	}
	fixed := func(path string, body any) { answer(path, func(*http.Request) any { return body }) }
	resource := func(kind string, namespaced bool) metav1.APIResource {
		return metav1.APIResource{Name: strings.ToLower(kind) + "s", Kind: kind, Namespaced: namespaced, Verbs: []string{"create", "get", "list"}}
	}
	fixed("/version", map[string]string{"major": "1", "minor": "34", "gitVersion": "v1.34.0"})
	fixed("/api", metav1.APIVersions{Versions: []string{"v1"}})
	fixed("/apis", metav1.APIGroupList{})
	fixed("/api/v1", metav1.APIResourceList{GroupVersion: "v1", APIResources: []metav1.APIResource{resource("ConfigMap", true), resource("Secret", true), resource("Namespace", false)}})
	fixed("/api/v1/namespaces/shop", map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": "shop"}})
	fixed("/api/v1/namespaces/shop/configmaps/web", map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "data": map[string]any{"key": "1"}, "metadata": map[string]any{
		"name": "web", "namespace": "shop", "labels": labels.Set{"app.kubernetes.io/managed-by": "Helm"},
		"annotations": labels.Set{"meta.helm.sh/release-name": "web", "meta.helm.sh/release-namespace": "shop"},
	}})
	var records []map[string]any
	for _, r := range revisions {
		records = append(records, r.secret(t))
	}
	secrets := func(r *http.Request) any {
		selector, err := labels.Parse(r.FormValue("labelSelector"))
		assert.NoError(t, err)
		return map[string]any{"apiVersion": "v1", "kind": "SecretList", "items": slices.DeleteFunc(slices.Clone(records), func(secret map[string]any) bool {
			elsewhere := cmp.Or(r.PathValue("namespace"), "shop") != "shop"
			name := r.FormValue("fieldSelector")
			otherName := name != "" && name != "metadata.name="+fieldpath.Get[string](secret, "metadata", "name")
			return elsewhere || otherName || !selector.Matches(fieldpath.Get[labels.Set](secret, "metadata", "labels"))
		})}
	}
	answer("/api/v1/secrets", secrets)
	answer("/api/v1/namespaces/{namespace}/secrets", secrets)
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		status := apierrors.NewNotFound(schema.GroupResource{Resource: filepath.Base(filepath.Dir(r.URL.Path))}, filepath.Base(r.URL.Path)).Status()
		status.Kind, status.APIVersion = "Status", "v1"
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusNotFound)
		assert.NoError(t, json.NewEncoder(w).Encode(status))
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(kubeconfig.Config{
		Clusters: map[string]*kubeconfig.Cluster{"test": {Server: server.URL}},
		Contexts: map[string]*kubeconfig.Context{"test": {Cluster: "test"}}, CurrentContext: "test",
	}, path))
	return cluster.Settings{Kubeconfig: path}
}
