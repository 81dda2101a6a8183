package e2e

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestArgoChartsOfARegistry(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does a variable name the certificates to trust")
	}
	server := httptest.NewTLSServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	u, host := inRepository(t, world.helm4), server.Listener.Addr().String()
	u.write("../ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	u = u.with("SSL_CERT_FILE=" + filepath.Join(u.dir, "../ca.pem"))
	u.chart("../app", `{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {version: {{ .Chart.Version }}}}`)
	u.script("cd ..; for v in 1.0.0 1.1.0; do helm package app --version $v; helm push app-$v.tgz oci://" + host + " --ca-file ca.pem; done")
	// Helm pushes no tag that is not a version.
	pushed, tag := httptest.NewRecorder(), httptest.NewRecorder()
	server.Config.Handler.ServeHTTP(pushed, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/v2/app/manifests/1.1.0", nil))
	again := httptest.NewRequestWithContext(t.Context(), http.MethodPut, "/v2/app/manifests/latest", pushed.Body)
	again.Header = pushed.Header()
	server.Config.Handler.ServeHTTP(tag, again)
	require.Equal(t, http.StatusCreated, tag.Code)

	declare := func(source string) {
		u.write("apps/web.yaml", `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web},
  spec: {destination: {name: in-cluster, namespace: web}, source: {`+fmt.Sprintf(source, host)+`}}}`)
	}
	declare("repoURL: '%s', chart: app, targetRevision: 1.0.0")
	u.commitAll()
	for _, revision := range []string{"latest", tag.Header().Get("Docker-Content-Digest")} {
		declare("repoURL: 'oci://%s/app', path: ., targetRevision: '" + revision + "'")
		read := u.after("true", []string{"batch", "--argocd", "apps"}, "web changed change")
		assert.Contains(t, read.Releases[0].Changes[0].AfterText, "1.1.0")
	}
}
