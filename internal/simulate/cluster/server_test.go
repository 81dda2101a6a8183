package cluster

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// connectTo returns a client of a server on loopback that answers with the handler.
func connectTo(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "none"))
	client, err := Connect(Settings{APIServer: server.URL})
	require.NoError(t, err)
	return client
}

func fromProxy(code int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(code)
		fmt.Fprint(w, body)
	}
}

func fromAPIServer(code int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Audit-Id", "5f0c2a6e")
		fromProxy(code, contentType, body)(w, r)
	}
}

func configMap() Address {
	return Address{Resource: Core("configmaps"), Namespace: "shop", Name: "config"}
}
