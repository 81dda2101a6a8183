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
