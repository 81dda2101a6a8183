package e2e

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/stretchr/testify/assert"
)

// behindPassword serves only the user "me", and returns a file with the server's certificate.
func behindPassword(u *user, handler http.Handler) (server *httptest.Server, caFile string) {
	server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, password, _ := r.BasicAuth(); name != "me" || password != "open-sesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	u.t.Cleanup(server.Close)
	u.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	return server, filepath.Join(u.dir, "ca.pem")
}

func TestChartSources(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		u.chart("source", edit(configMap, "blue", "v{{ .Chart.Version }}"))
		for _, version := range []string{"1.0.0", "1.1.0", "2.0.0-rc.1"} {
			u.must("helm", "package", "source", "--version", version, "--destination", "site")
		}
		expect := func(version string, arguments ...string) {
			t.Helper()
			r := u.expect(2, append([]string{"helm", "diff2", "upgrade", "r", "--install", "--detailed-exitcode"}, arguments...)...)
			assert.Contains(t, r.stdout, "colour: v"+version+"}")
			assert.True(t, strings.HasPrefix(r.stdout, u.namespace+", config"), r.stdout)
		}
		expect("1.0.0", "site/app-1.0.0.tgz")

		site, ca := behindPassword(u, http.FileServer(http.Dir(filepath.Join(u.dir, "site"))))
		login := []string{"--username", "me", "--password", "open-sesame", "--ca-file", ca}
		u.must("helm", "repo", "index", "site", "--url", site.URL)
		expect("1.0.0", append(login, site.URL+"/app-1.0.0.tgz")...)
		expect("1.1.0", append(login, "app", "--repo", site.URL)...)
		expect("1.0.0", "app", "--repo", site.URL, "--version", "~1.0", "--insecure-skip-tls-verify", "--username", "me", "--password", "open-sesame")
		refused := u.expect(1, "helm", "diff2", "upgrade", "r", "-i", strings.Replace(site.URL, "//", "//me:wrong-canary@", 1)+"/app-1.0.0.tgz", "--ca-file", ca)
		assert.Contains(t, refused.stderr, "401")
		assert.NotContains(t, refused.stderr, "canary")
		u.must(append([]string{"helm", "repo", "add", "ours", site.URL, "--repository-config", "repos.yaml"}, login...)...)
		expect("1.1.0", "ours/app", "--repository-config", "repos.yaml")
		expect("2.0.0-rc.1", "ours/app", "--repository-config", "repos.yaml", "--devel")

		images := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
		plain := httptest.NewServer(images)
		defer plain.Close()
		u.must("helm", "push", "site/app-1.1.0.tgz", "oci://"+plain.Listener.Addr().String()+"/charts", "--plain-http")
		expect("1.1.0", "oci://"+plain.Listener.Addr().String()+"/charts/app", "--plain-http")
		secured, _ := behindPassword(u, images)
		host := secured.Listener.Addr().String()
		expect("1.1.0", append(login, "oci://"+host+"/charts/app", "--version", "1.1.0")...)
		u.must(append([]string{"helm", "registry", "login", host}, login...)...)
		expect("1.1.0", "oci://"+host+"/charts/app", "--ca-file", ca)

		u.write("parent/Chart.yaml", "{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{name: app, version: 1.0.0, repository: 'file://../source'}]}")
		assert.Contains(t, u.expect(1, "helm", "diff2", "upgrade", "r", "parent", "-i").stderr, "helm dependency build")
		expect("1.0.0", "parent", "--dependency-update")
	})
}
