package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestProxysNotFoundIsNoEmptyLookup(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	u.chart("app", edit(configMap, "blue", `found{{ len (lookup "v1" "ConfigMap" .Release.Namespace "wanted") }}`))
	assert.Contains(t, u.must("diff2", "upgrade", "r", "app", "--install"), "found0")
	behindProxy := u.proxied(func(request string) fault {
		if !strings.HasSuffix(request, "/wanted") {
			return nil
		}
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			http.Error(w, "<h1>Not Found</h1>", http.StatusNotFound)
		}
	})
	assert.Contains(t, behindProxy.expect(1, "diff2", "upgrade", "r", "app", "--install").stderr, "is not the API server's")
}
