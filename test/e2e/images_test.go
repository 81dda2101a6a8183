package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/review/images/registrytest"
)

func TestCheckImages(t *testing.T) {
	t.Parallel()
	u, registry := newUser(t, world.helm4), registrytest.New(t)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if user, password, _ := r.BasicAuth(); user+password != "meword" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		registry.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	host := server.Listener.Addr().String()
	web := `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "` + host + `/web:1"}]}}}}`
	u.chart("old", web)
	u.chart("app", edit(web, "web:1", "web:0"))
	u.write("releases.yaml", "releases: [{name: r, namespace: @NS@, chart: ./app}]")
	u.script(`helm install r app; helm upgrade r old; helm registry login --plain-http -u me -p word ` + host + `
git init -q -b main; git add app releases.yaml; git -c user.name=a -c user.email=a@example.com commit -qm base`)
	u.chart("app", edit(web, "web:1", "web:2"))
	run := func(status int, command string) string {
		return u.expect(status, strings.Fields(command+" --fail-on image-missing")...).String()
	}

	before := requests.Load()
	run(0, "helm diff2 upgrade r app")
	u.write("releases.yaml", "releases: [{name: r, namespace: @NS@, chart: ./app, args: [--check-images]}]")
	assert.Contains(t, run(0, "helm diff2 batch releases.yaml --base main"), "rules-changed")
	require.Equal(t, before, requests.Load(), "a registry was asked although the job does not say so")
	u.write("releases.yaml", "releases: [{name: r, namespace: @NS@, chart: ./app, args: [--check-images=false]}]")
	assert.Contains(t, run(3, "helm diff2 batch releases.yaml --base main --check-images"), "image-missing")
	u.write("releases.yaml", "releases: [{name: r, namespace: @NS@, chart: ./app}]")

	commands := []string{"upgrade r app", "rollback r 1", "local old app", "local app --base main", "batch releases.yaml"}
	for _, command := range commands {
		assert.Contains(t, run(3, "HELM_DIFF_CHECK_IMAGES=true helm diff2 "+command), "The registry does not have "+host+"/web:")
	}
	registry.Push("web", "0", "amd64", "arm64")
	registry.Push("web", "2", "amd64", "arm64")
	for _, command := range commands {
		assert.NotRegexp(t, "image-missing|these images", run(0, "helm diff2 "+command+" --check-images"))
	}
	u.chart("app", edit(web, "web:1", "web:3"))
	t.Run("faults", func(t *testing.T) {
		spoilEachRequest(t, u, strings.Fields("diff2 upgrade r app --check-images --detailed-exitcode --output plan"), 2)
	})
}
