package cluster

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const noSchemas = `{"components": {"schemas": {}}}`

// stallFirst holds the first request until its sender gives up, and answers the others.
func stallFirst(requests *atomic.Int32, arrived chan<- struct{}) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 1 {
			close(arrived)
			<-r.Context().Done()
			return
		}
		fromAPIServer(http.StatusOK, "application/json", noSchemas)(w, r)
	}
}

func askForTypes(ctx context.Context, client *Client) <-chan error {
	done := make(chan error, 1)
	go func() {
		_, err := client.Types(ctx, Core("configmaps"))
		done <- err
	}()
	return done
}

func TestACancelledCallerFailsNoOther(t *testing.T) {
	var requests atomic.Int32
	arrived := make(chan struct{})
	client := connectTo(t, stallFirst(&requests, arrived))
	ctx, cancel := context.WithCancel(t.Context())
	first := askForTypes(ctx, client)
	<-arrived
	waiting := askForTypes(t.Context(), client)
	cancel()

	require.ErrorIs(t, <-first, context.Canceled)
	assert.NoError(t, <-waiting)
	assert.NoError(t, <-askForTypes(t.Context(), client))
	assert.EqualValues(t, 2, requests.Load(), "a schema that has been read is not read again")
}

func TestTypesWithoutASchema(t *testing.T) {
	client := connectTo(t, fromAPIServer(http.StatusNotFound, "text/plain", ""))
	types, err := client.Types(t.Context(), Core("configmaps"))
	require.NoError(t, err)
	assert.NotNil(t, types)
}

func TestAProxysReplyIsNoSchema(t *testing.T) {
	for _, reply := range []http.HandlerFunc{
		fromProxy(http.StatusNotFound, "text/html", "<h1>Not Found</h1>"),
		fromProxy(http.StatusOK, "application/json", `{"login": "required"}`),
	} {
		_, err := connectTo(t, reply).Types(t.Context(), Core("configmaps"))
		assert.ErrorContains(t, err, "cannot read the schema of v1")
	}
}
