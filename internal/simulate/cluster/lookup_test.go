package cluster

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheAPIServerEmptiesALookup(t *testing.T) {
	lookUp := func(handler http.HandlerFunc) (*Lookups, error) {
		lookups := NewLookups(connectTo(t, handler), nil)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, configMap().path(), nil)
		require.NoError(t, err)
		response, err := lookups.RoundTrip(request)
		if err == nil {
			require.NoError(t, response.Body.Close())
		}
		return lookups, err
	}
	for _, handler := range []http.HandlerFunc{fromProxy(404, "text/html", "<h1>404</h1>"), fromProxy(404, "application/json", `{"message": "no route"}`)} {
		_, err := lookUp(handler)
		assert.ErrorContains(t, err, "is not the API server's")
	}
	for _, handler := range []http.HandlerFunc{fromAPIServer(404, "text/plain", "404 page not found"), fromProxy(404, "application/json", `{"kind": "Status", "reason": "NotFound"}`)} {
		lookups, err := lookUp(handler)
		require.NoError(t, err)
		assert.True(t, lookups.Missed())
	}
}

// statusOf looks up an object as Helm's template engine does.
func statusOf(t *testing.T, lookups *Lookups, at Address) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, at.path(), nil)
	require.NoError(t, err)
	response, err := lookups.Config().Transport.RoundTrip(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode
}

func TestALookupIsFetchedOnceAndItsSecretKept(t *testing.T) {
	requests := 0
	lookups := NewLookups(connectTo(t, func(w http.ResponseWriter, r *http.Request) {
		requests++
		fromAPIServer(200, "application/json", `{"kind": "Secret"}`)(w, r)
	}), nil)
	for range 2 {
		assert.Equal(t, 200, statusOf(t, lookups, Address{Resource: Core("secrets"), Namespace: "shop", Name: "login"}))
	}
	assert.Equal(t, 1, requests)
	assert.Equal(t, []map[string]any{{"kind": "Secret"}}, lookups.Secrets())
	assert.False(t, lookups.Missed())
	assert.False(t, lookups.Blind())
}

func TestAForbiddenLookupIsEmptyOnlyIfAsked(t *testing.T) {
	lookups := NewLookups(connectTo(t, fromAPIServer(403, "application/json", `{"kind": "Status"}`)), nil)
	assert.Equal(t, 403, statusOf(t, lookups, configMap()))
	assert.Empty(t, lookups.Forbidden())
	lookups.ForbiddenIsEmpty = true
	assert.Equal(t, 404, statusOf(t, lookups, configMap()))
	assert.Equal(t, []string{"/api/v1/namespaces/shop/configmaps/config"}, lookups.Forbidden())
}

func TestWithNoClusterOnlyAssumedObjectsAreFound(t *testing.T) {
	lookups := NewLookups(nil, nil).Assuming([]Assumed{{At: configMap(), Kind: "ConfigMap", Fields: func() map[string]any { return nil }}})
	assert.Equal(t, 200, statusOf(t, lookups, configMap()))
	assert.False(t, lookups.Unanswered())
	assert.Equal(t, 404, statusOf(t, lookups, NamespaceAddress("shop")))
	assert.True(t, lookups.Unanswered())
	assert.True(t, lookups.Blind())
}
