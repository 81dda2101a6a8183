package cluster

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestDiscoveryCarriesOnWhenAnAggregatedAPIIsDown(t *testing.T) {
	replies := map[string]string{
		"/version": `{"gitVersion": "v1.34.3"}`,
		"/api":     `{"versions": ["v1"]}`,
		"/apis":    `{"groups": [{"name": "metrics.k8s.io", "versions": [{"groupVersion": "metrics.k8s.io/v1beta1", "version": "v1beta1"}]}]}`,
		"/api/v1": `{"groupVersion": "v1", "resources": [{"name": "pods", "kind": "Pod", "namespaced": true, "verbs": ["create", "list"]},
			{"name": "pods/status", "kind": "Pod"}, {"name": "bindings", "kind": "Binding", "verbs": ["create"]}]}`,
	}
	api, err := connectTo(t, func(w http.ResponseWriter, r *http.Request) {
		if body, found := replies[r.URL.Path]; found {
			fromAPIServer(200, "application/json", body)(w, r)
		} else {
			fromAPIServer(503, "text/plain", "service unavailable")(w, r)
		}
	}).API()
	require.NoError(t, err)
	assert.Equal(t, "v1.34.3", api.Version.GitVersion)
	assert.Equal(t, []string{"metrics.k8s.io/v1beta1", "v1", "v1/Binding", "v1/Pod"}, api.Capabilities)
	assert.Equal(t, []string{"metrics.k8s.io/v1beta1"}, api.Uncertain())
	assert.Equal(t, []schema.GroupVersionKind{{Version: "v1", Kind: "Pod"}}, api.Listable())
	pods, _ := api.Resource("v1", "Pod")
	assert.Equal(t, Core("pods"), pods, "a subresource does not stand for its kind")
	assert.True(t, api.Serves("pods"))
	assert.False(t, api.Serves("pods.metrics.k8s.io"))
}

func TestDiscoveryNamesWhyItFailed(t *testing.T) {
	for code, want := range map[int]string{403: "bind the ClusterRole system:discovery", 502: "cluster is unreachable"} {
		_, err := connectTo(t, fromAPIServer(code, "text/plain", "no")).API()
		assert.ErrorContains(t, err, want)
	}
}
