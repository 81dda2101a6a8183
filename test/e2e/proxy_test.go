package e2e

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
)

// fault answers one request in the API server's place.
type fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

// proxied returns the user with a proxy on loopback before the API server. choose may return nil.
func (u *user) proxied(choose func(request string) fault) *user {
	target, err := url.Parse(world.config.Host)
	require.NoError(u.t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.Transport, err = rest.TransportFor(world.config)
	require.NoError(u.t, err)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Authorization")
		if inject := choose(r.Method + " " + r.URL.RequestURI()); inject != nil {
			inject(w, r, forward)
		} else {
			forward.ServeHTTP(w, r)
		}
	}))
	u.t.Cleanup(server.Close)
	return u.withKubeconfig(server.URL, "{token: t}")
}

func (u *user) withKubeconfig(server, credentials string) *user {
	name := fmt.Sprintf("kubeconfig-%d", rand.Int())
	u.write(name, fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
  clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}], users: [{name: u, user: %s}]}`, server, credentials))
	return u.with("KUBECONFIG=" + filepath.Join(u.dir, name))
}

func statusFault(code int, message string) fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "application/json")
		if code == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "0")
		}
		w.WriteHeader(code)
		fmt.Fprint(w, asJSON(tree{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "message": message}))
	}
}

func faults() map[string]fault {
	return map[string]fault{
		"401": statusFault(401, "injected"), "403": statusFault(403, "injected"), "429": statusFault(429, "injected"), "500": statusFault(500, "injected"),
		"reset": func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) },
		"cut off": func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			whole := httptest.NewRecorder()
			r.Header.Del("Accept-Encoding")
			server.ServeHTTP(whole, r)
			w.Header().Set("Content-Type", whole.Header().Get("Content-Type"))
			w.WriteHeader(whole.Code)
			_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
		},
		"stall": func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		},
	}
}
