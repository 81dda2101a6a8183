package cluster

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func TestOnlyTheAPIServerSaysThatAnObjectIsAbsent(t *testing.T) {
	const notFound = `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "reason": "NotFound", "code": 404}`
	for name, c := range map[string]struct {
		reply  http.HandlerFunc
		absent bool
	}{
		"the NotFound status":                      {fromAPIServer(404, "application/json", notFound), true},
		"the status, its headers dropped en route": {fromProxy(404, "application/json", notFound), true},
		"a resource that is not served":            {fromAPIServer(404, "text/plain", "404 page not found\n"), true},
		"the same words from a proxy":              {fromProxy(404, "text/plain", "404 page not found\n"), false},
		"a proxy's page":                           {fromProxy(404, "text/html", "<h1>Not Found</h1>"), false},
		"a gateway's JSON":                         {fromProxy(404, "application/json", `{"message": "no route"}`), false},
	} {
		t.Run(name, func(t *testing.T) {
			client := connectTo(t, c.reply)
			for _, get := range []func(context.Context, Address) (map[string]any, error){client.Get, client.GetMetadata} {
				object, err := get(t.Context(), configMap())
				assert.Nil(t, object)
				if c.absent {
					assert.NoError(t, err)
					continue
				}
				assert.ErrorContains(t, err, "/api/v1/namespaces/shop/configmaps/config is 404 Not Found")
				assert.False(t, apierrors.IsNotFound(err))
			}
		})
	}
}

func TestErrorsDoNotQuoteAForeignReply(t *testing.T) {
	for name, reply := range map[string]http.HandlerFunc{
		"a login page":         fromProxy(200, "text/html", "<p>canary</p>"),
		"JSON of another kind": fromProxy(200, "application/json", `{"token": "canary"}`),
		"JSON that is cut off": fromProxy(200, "application/json", `{"kind": "Secret", "data": {"a": "canary`),
		"a firewall's page":    fromProxy(403, "text/html", "<p>canary</p>"),
		"a gateway's page":     fromProxy(502, "text/plain", "canary"),
	} {
		t.Run(name, func(t *testing.T) {
			client, at := connectTo(t, reply), configMap()
			_, getErr := client.Get(t.Context(), at)
			_, listErr := client.List(t.Context(), at.Resource, at.Namespace, Query{})
			_, namedErr := client.ListNamed(t.Context(), at)
			_, _, dryRunErr := client.DryRun(t.Context(), at, Write{Method: http.MethodPost, Body: []byte("{}")})
			for _, err := range []error{getErr, listErr, namedErr, dryRunErr} {
				require.ErrorContains(t, err, "configmaps")
				assert.NotContains(t, err.Error(), "canary")
			}
		})
	}
}

func TestAProxyCanForbid(t *testing.T) {
	client := connectTo(t, fromProxy(http.StatusForbidden, "text/html", "<h1>Forbidden</h1>"))
	_, err := client.Get(t.Context(), configMap())
	assert.True(t, apierrors.IsForbidden(err))
	assert.True(t, apierrors.IsUnexpectedServerError(err))
}

func TestDryRunReturnsTheServersWarnings(t *testing.T) {
	client := connectTo(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "dryRun=All&fieldManager=helm&fieldValidation=Strict", r.URL.RawQuery)
		w.Header().Set("Warning", `299 - "this API is deprecated"`)
		fromAPIServer(http.StatusOK, "application/json", `{"metadata": {"name": "config"}}`)(w, r)
	})
	object, warnings, err := client.DryRun(t.Context(), configMap(), Write{Method: http.MethodPut, Body: []byte("{}"), Strict: true})
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"metadata": map[string]any{"name": "config"}}, object)
	assert.Equal(t, []string{"this API is deprecated"}, warnings)
}
