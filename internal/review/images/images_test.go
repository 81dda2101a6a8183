package images_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/review/images"
	"github.com/helm-diff2/helm-diff2/internal/review/images/registrytest"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
)

const aSecret = "hunter2-hunter2"

func running(image string, podFields ...string) []string {
	return []string{pt.Edit(pt.Deployment, "web:1", image, "containers:", strings.Join(append(podFields, "containers:"), ", "))}
}

func node(architecture, spec string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: %[1]s, labels: {kubernetes.io/os: linux, kubernetes.io/arch: %[1]s}}, spec: {%s}}`, architecture, spec)
}

// told returns the findings as lines of "CODE: MESSAGE".
func told(t *testing.T, s pt.Scenario, logins images.Logins) (text string) {
	t.Helper()
	simulated, err := s.Run(t)
	require.NoError(t, err)
	known := &secrets.Set{}
	known.Add(aSecret)
	request := images.Request{Simulated: simulated, Logins: logins, Secrets: known}
	if !s.Offline {
		request.Server = s.Cluster(t)
	}
	report, err := new(images.Checker).Check(t.Context(), request)
	require.NoError(t, err)
	for _, finding := range check.Images(report, check.Wording{Secrets: known}) {
		text += fmt.Sprintf("%s: %s\n", finding.Code, finding.Message)
	}
	return text
}

// serve returns the host of a server on loopback.
func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestImages(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	registry := registrytest.New(t)
	registry.Push("web", "both", "amd64", "arm64")
	registry.Push("web", "amd", "amd64")
	registry.Push("web", "amd-2", "amd64")
	web := serve(t, registry.ServeHTTP) + "/web:"
	answers := func(status int) string {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "its own words", status) }) + "/web:1"
	}
	unknownAuthority := httptest.NewUnstartedServer(registry)
	unknownAuthority.Config.ErrorLog = log.New(io.Discard, "", 0)
	unknownAuthority.StartTLS()
	t.Cleanup(unknownAuthority.Close)
	hangsUp := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })

	amd, arm := node("amd64", ""), node("arm64", "")
	const onArm, onAmd = "nodeSelector: {kubernetes.io/arch: arm64}", "nodeSelector: {kubernetes.io/arch: amd64}"
	change := func(from, to []string, nodes ...string) pt.Scenario {
		return pt.Scenario{From: from, To: to, Live: nodes}
	}
	to := func(image string, nodes ...string) pt.Scenario {
		return change(running(web+"both"), running(image), nodes...)
	}
	offline, plain, unlisted := change(running(web+"both", onArm), running(web+"amd", onArm)), to(web+"gone"), to(web+"amd", arm)
	offline.Offline, plain.Plain, unlisted.Denied = true, true, []string{"list nodes"}
	hook := []string{pt.Hook(pt.Edit(pt.Job, "serviceAccountName: job", `containers: [{name: a, image: "`+web+`gone"}]`), "pre-delete")}
	neverPulled := []string{pt.Edit(running(web + "gone")[0], "env:", "imagePullPolicy: Never, env:")}

	for name, c := range map[string]struct {
		pt.Scenario
		says string
	}{
		"it is there":                {to(web+"amd", amd), ""},
		"no such tag":                {to(web+"gone", amd), "image-missing: The registry does not have .*/web:gone of the container web, .*"},
		"no such digest":             {to(web + "amd@sha256:" + strings.Repeat("0", 64)), "image-missing: .*"},
		"in a stored comparison":     {plain, "image-missing: .*"},
		"at the first install":       {change(nil, running(web+"gone")), "image-missing: .*"},
		"of an uninstall's hook":     {pt.Scenario{Command: "uninstall", From: hook}, "image-missing: .*"},
		"that hook does not run":     {change(running(web+"both"), hook), ""},
		"it does not change":         {change(running(web+"gone"), running(web+"gone", "hostname: a")), ""},
		"it is never pulled":         {change(running(web+"both"), neverPulled), ""},
		"no build for the nodes":     {to(web+"amd", arm), "image-missing: .* for linux/arm64, so new pods will start on none .*"},
		"an index has it":            {change(running(web+"amd"), running(web+"both"), amd, arm), ""},
		"none for some nodes":        {to(web+"amd", amd, arm), "image-missing: .* for linux/arm64, .* on those nodes."},
		"nor had the old one":        {change(running(web+"amd"), running(web+"amd-2"), amd, arm), ""},
		"the pods keep off those":    {change(running(web+"both"), running(web+"amd", onAmd), amd, arm), ""},
		"a taint keeps them off":     {to(web+"amd", amd, node("arm64", "taints: [{key: arm, effect: NoSchedule}]")), ""},
		"the pods move":              {change(running(web+"amd", onAmd), running(web+"amd", onArm), amd, arm), "image-missing: .*"},
		"by the selector alone":      {offline, "image-missing: .* for arm64, .*"},
		"the nodes cannot be listed": {unlisted, "not-checked: The nodes cannot be listed.*"},
		"it refuses":                 {to(answers(http.StatusForbidden)), "not-checked: The registry answers 403 Forbidden, .*"},
		"it is busy":                 {to(answers(http.StatusTooManyRequests), amd), "not-checked: The registry answers 429 Too Many Requests, .*"},
		"it is no registry":          {to(answers(http.StatusOK), amd), "not-checked: .* cannot be read, .*"},
		"it hangs up":                {to(hangsUp + "/web:1"), "not-checked: The registry cannot be reached.*"},
		"it is not trusted":          {to(unknownAuthority.Listener.Addr().String() + "/web:amd"), "not-checked: .* not trusted.*"},
		"the tag is empty":           {to(web), "not-checked: The name is not .*"},
		"the name holds a secret":    {to(web + aSecret), "not-checked: The name holds a secret, .*: the image of Deployment shop/web."},
	} {
		t.Run(name, func(t *testing.T) {
			text := told(t, c.Scenario, images.Logins{})
			assert.Regexp(t, "^"+c.says+"\n?$", text)
			assert.NotContains(t, text, "its own words")
		})
	}
}

func TestLogins(t *testing.T) {
	folder, registry := t.TempDir(), registrytest.New(t)
	registry.Push("web", "1", "amd64")
	t.Setenv("DOCKER_CONFIG", folder)
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
	write := func(name, text string) string {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o700))
		return filepath.Join(folder, name)
	}
	write("docker-credential-anywhere", "#!/bin/sh\necho '{\"Username\": \"me\", \"Secret\": \"word\"}'\n")
	guarded := func(challenge string, next http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if user, password, _ := r.BasicAuth(); user+password != "meword" && r.Header.Get("Authorization") != "Bearer pass" {
				w.Header().Set("WWW-Authenticate", challenge)
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		}
	}
	tokens := serve(t, guarded("Basic", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"token": "pass"}`) })))
	basic, bearer := serve(t, guarded("Basic", registry)), serve(t, guarded(`Bearer realm="http://`+tokens+`"`, registry))
	var otherGotLogin atomic.Bool
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			otherGotLogin.Store(true)
		}
		if r.URL.Path == "/first" {
			http.Redirect(w, r, "/second", http.StatusFound)
			return
		}
		guarded("Basic", registry)(w, r)
	})
	redirects := serve(t, guarded("Basic", http.RedirectHandler("http://"+other+"/first", http.StatusFound)))
	loginFor := func(host string) string { return `{"auths": {"` + host + `": {"auth": "bWU6d29yZA=="}}}` }

	const refused = "not-checked: The registry answers 401"
	for name, c := range map[string]struct {
		host, docker, helm string
		stranger           bool
		says               string
	}{
		"none":                       {host: basic, docker: "{}", says: refused},
		"Docker's":                   {host: basic, docker: loginFor(basic), stranger: true},
		"Helm's":                     {host: basic, docker: "{}", helm: loginFor(basic)},
		"for a token":                {host: bearer, docker: loginFor(bearer)},
		"of another host":            {host: other, docker: loginFor(basic), helm: loginFor(bearer), says: refused},
		"after a redirect":           {host: redirects, docker: loginFor(redirects), says: refused},
		"of a helper":                {host: basic, docker: `{"credsStore": "anywhere"}`},
		"of a helper, for its host":  {host: basic, docker: `{"credsStore": "anywhere", "auths": {"https://` + basic + `": {}}}`, stranger: true},
		"of a helper, for any other": {host: other, docker: `{"credsStore": "anywhere", "auths": {"` + basic + `": {}}}`, stranger: true, says: refused},
		"in a broken file":           {host: basic, docker: "{word", says: "not-checked: The login cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			write("config.json", c.docker)
			logins := images.Logins{OnlyListedHosts: c.stranger}
			if c.helm != "" {
				logins.HelmConfig = write("helm.json", c.helm)
			}
			if text := told(t, pt.Scenario{To: running(c.host + "/web:1")}, logins); c.says == "" {
				assert.Empty(t, text)
			} else {
				assert.Contains(t, text, c.says)
			}
			assert.False(t, otherGotLogin.Load())
		})
	}
}
