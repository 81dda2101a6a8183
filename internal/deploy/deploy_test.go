package deploy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func docs(documents ...string) []string { return append([]string{}, documents...) }

func TestCopiesPairInOrder(t *testing.T) {
	red := pt.Edit(pt.ConfigMap, "blue", "red")
	items := deploy.Pair(pt.Side(t, pt.ConfigMap, red, pt.Claim).Objects, pt.Side(t, pt.Hook(pt.Claim, "pre-upgrade"), pt.ConfigMap).Objects)
	var got []string
	for _, item := range items {
		got = append(got, fmt.Sprint(item.Object().Name, " ", item.Stored != nil, item.Desired != nil, item.Managed(), item.Repeat, item.SameText()))
	}
	assert.Equal(t, []string{
		"data false true false false false", "config true true true false true", "config true false true true false", "data true false true false false",
	}, got)
}

func TestHooksAreDeletedOnlyWhenAllOfTheirEventHaveRun(t *testing.T) {
	hook := func(name, weight string) string {
		return pt.Annotated(pt.Edit(pt.Job, "name: job", "name: "+name), "helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-succeeded, helm.sh/hook-weight: '"+weight+"'")
	}
	script := pt.Scenario{Offline: true, From: docs(), To: docs(hook("a", "2"), hook("b", "1"), pt.Hook(pt.Definition, "post-upgrade"))}.Script(t)
	assert.Equal(t, "create b, await b, create a, await a, delete b, delete a, await manifest, create gadgets.example.com, await gadgets.example.com", pt.Actions(script))
	assert.Len(t, script.Hooks(), 3)
	assert.True(t, script.Items[0].Transient())
	assert.False(t, script.Items[2].Transient())
}

func TestSent(t *testing.T) {
	secret := pt.Side(t, `{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {key: text}, made: up}`).Objects[0]
	item := deploy.Item{Desired: secret, Marks: deploy.Marks{Labels: map[string]string{"by": "us"}}}
	metadata := map[string]any{"name": "a", "namespace": "shop", "labels": map[string]any{"by": "us"}}
	assert.Subset(t, item.Sent(secret), map[string]any{"metadata": metadata, "made": "up", "stringData": map[string]any{"key": "text"}})
	assert.Empty(t, item.Dropped(secret))

	item.Marks.Normalizes = true
	assert.Equal(t, map[string]any{"key": "dGV4dA=="}, item.Sent(secret)["data"])
	assert.NotContains(t, item.Sent(secret), "made")
	assert.Len(t, item.Dropped(secret), 1)
}

func TestBrings(t *testing.T) {
	gizmos := pt.Edit(pt.Definition, "adget", "izmo")
	for name, c := range map[string]struct {
		pt.Scenario
		want int
	}{
		"a new template":            {pt.Scenario{From: docs(), To: docs(gizmos)}, 1},
		"one that is deployed":      {pt.Scenario{From: docs(pt.Definition), To: docs(pt.Definition)}, 0},
		"a hook of another event":   {pt.Scenario{From: docs(), To: docs(pt.Hook(gizmos, "pre-install"))}, 0},
		"crds/ on an upgrade":       {pt.Scenario{From: docs(), CRDs: docs(gizmos)}, 0},
		"the new ones on a install": {pt.Scenario{CRDs: docs(gizmos, pt.Definition)}, 1},
		"and all under Helm 4":      {pt.Scenario{Helm: "v4.2.0", CRDs: docs(gizmos, pt.Definition)}, 2},
	} {
		script := c.Script(t)
		assert.Len(t, script.Brings(script.From, script.To, pt.API()), c.want, name)
	}
}

func TestTrackedObjects(t *testing.T) {
	listed := map[string]string{
		"configmaps": `[{"metadata": {"name": "ours", "namespace": "shop", "labels": {"by": "us"}, "annotations": {"` + secrets.LastApplied + `": "{}"}}},
			{"metadata": {"name": "theirs", "namespace": "shop"}},
			{"metadata": {"name": "copied", "namespace": "shop", "labels": {"by": "us"}, "ownerReferences": [{"controller": true}]}}]`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		resource := func(name, kind string) string {
			return fmt.Sprintf(`{"name": %q, "kind": %q, "namespaced": true, "verbs": ["create", "get", "list", "delete", "patch"]}`, name, kind)
		}
		switch r.URL.Path {
		case "/version", "/apis":
			fmt.Fprint(w, `{"gitVersion": "v1.34.0"}`)
		case "/api":
			fmt.Fprint(w, `{"versions": ["v1"]}`)
		case "/api/v1":
			fmt.Fprintf(w, `{"groupVersion": "v1", "resources": [%s, %s]}`, resource("configmaps", "ConfigMap"), resource("secrets", "Secret"))
		case "/api/v1/namespaces/shop/configmaps":
			fmt.Fprintf(w, `{"kind": "PartialObjectMetadataList", "apiVersion": "meta.k8s.io/v1", "items": %s}`, listed["configmaps"])
		default:
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, `{"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": "Forbidden", "code": 403}`)
		}
	}))
	defer server.Close()
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	config := `{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: "` + server.URL + `"}}]}`
	require.NoError(t, os.WriteFile(kubeconfig, []byte(config), 0o600))
	in, err := (&deploy.Clusters{}).Connect(cluster.Settings{Kubeconfig: kubeconfig})
	require.NoError(t, err)

	old, err := in.Tracked(t.Context(), "shop", func(head *manifest.Object) bool { return head.Metadata()["labels"] != nil })
	require.NoError(t, err)
	require.Len(t, old.Objects, 1)
	assert.Equal(t, "ours", old.Objects[0].Name)
	_, quotesObject := old.Objects[0].Annotation(secrets.LastApplied)
	assert.False(t, quotesObject)
	require.Len(t, old.Unchecked, 1)
	assert.Contains(t, old.Unchecked[0].Message, "such as Secret")
}
