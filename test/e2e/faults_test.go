package e2e

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// TestFaults spoils each request of a run in turn, in each way. The answer must be the right one, the
// right verdict with a not-checked note, or status 1.
func TestFaults(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	looked := edit(configMap, "blue", `x{{ len (lookup "apps/v1" "Deployment" .Release.Namespace "web") }}{{ .Capabilities.APIVersions.Has "apps/v1" }}`)
	u.chart("old", deployment, extraMap)
	u.chart("new", edit(deployment, "web:1", "web:2"), looked)
	u.must("helm", "install", "r", "old", "--server-side=false")
	for name, line := range map[string]string{
		"changed":   "upgrade r new --install --three-way-merge --server-side=true",
		"unchanged": "upgrade r old --install --fail-on blocker",
	} {
		arguments := strings.Fields("diff2 " + line + " --detailed-exitcode --output plan")
		var requests sync.Map
		right := u.proxied(func(request string) fault { requests.Store(request, true); return nil }).run(arguments...)
		require.Equal(t, map[string]int{"changed": 2, "unchanged": 0}[name], right.status, right)
		for request := range requests.Range {
			for kind := range faults() {
				t.Run(name+"/"+kind+"/"+strings.ReplaceAll(fmt.Sprint(request), "/", "_"), func(t *testing.T) {
					t.Parallel()
					trying := *u
					trying.t = t
					got := trying.proxied(strike(fmt.Sprint(request), kind)).run(append(slices.Clone(arguments), "--timeout", timeoutUnder(kind))...)
					switch {
					case got.status == 1:
						assert.Empty(t, got.stdout)
						assert.Contains(t, got.stderr, "Error: ")
					case kind == "403" && strings.Contains(fmt.Sprint(request), "dryRun"):
						// What the server would have said is worked out in its place, and nothing is left unchecked.
						assert.Equal(t, right.status, got.status, got)
					case unbound(got.stdout) != unbound(right.stdout):
						assert.Contains(t, got.stdout, `"not-checked"`)
						fallthrough
					default:
						assert.Equal(t, right.status, got.status, got)
					}
				})
			}
		}
	}
}

// unbound drops what tells a plan's cluster, as each run has a proxy of its own.
func unbound(plan string) string {
	return regexp.MustCompile(`\s*"(cluster|server)": .*`).ReplaceAllString(plan, "")
}

func TestCredentialPluginFails(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	u.chart("app", configMap)
	for script, message := range map[string]string{
		"echo the login has expired >&2; exit 2": "getting credentials",
		`echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "old-canary", "expirationTimestamp": "2020-01-01T00:00:00Z"}}'`: "credentials",
		"exec sleep 600": "timed out after 2s",
	} {
		u.write("login", "#!/bin/sh\n"+script+"\n")
		r := u.withKubeconfig(world.config.Host, "{exec: {apiVersion: client.authentication.k8s.io/v1, command: ./login, interactiveMode: Never}}").
			expect(1, "helm", "diff2", "upgrade", "r", "app", "--install", "--detailed-exitcode", "--timeout", "2s")
		assert.Contains(t, r.stderr, message)
		assert.NotContains(t, r.stderr, "canary")
	}
	closed := u.withKubeconfig("https://127.0.0.1:1", "{token: t}").expect(1, "helm", "diff2", "upgrade", "r", "app", "--install")
	assert.Contains(t, closed.stderr, "cluster is unreachable")
}

// TestDeadAggregatedAPI is not parallel: while it runs, every client's discovery is incomplete.
func TestDeadAggregatedAPI(t *testing.T) {
	u := newUser(t, world.helm4)
	u.write("dead.yaml", `{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.@NS@.example.com}, spec: {group: @NS@.example.com,
  version: v1, groupPriorityMinimum: 1, versionPriority: 1, insecureSkipTLSVerify: true, service: {namespace: @NS@, name: absent}}}`)
	u.must("kubectl", "create", "-f", "dead.yaml")
	defer u.must("kubectl", "delete", "-f", "dead.yaml")
	u.chart("needs", widget)
	require.Eventually(t, func() bool {
		return strings.Contains(u.expect(1, "helm", "diff2", "upgrade", "r", "needs", "--install").stderr, "does not answer")
	}, time.Minute, 200*time.Millisecond)
	u.chart("app", configMap)
	u.expect(2, "helm", "diff2", "upgrade", "r", "app", "--install", "--detailed-exitcode", "--fail-on", "warning")
	u.must("helm", "install", "r", "app")
	u.must("helm", "diff2", "upgrade", "r", "app", "--detailed-exitcode", "--three-way-merge")
}

func TestAdmissionWebhook(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		// The ConfigMap's name says how to answer.
		webhook := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var review tree
			_ = json.NewDecoder(r.Body).Decode(&review)
			name := fieldpath.Get[string](review, "request", "name")
			if name == "broken" {
				http.Error(w, "broken", http.StatusBadGateway)
				return
			}
			review["response"] = tree{
				"uid": fieldpath.Get[string](review, "request", "uid"), "allowed": name == "real-only" && !fieldpath.Get[bool](review, "request", "dryRun"),
				"status": tree{"message": map[string]string{"real-only": "dry-run is not supported", "denied": "not on a Friday"}[name]},
			}
			fmt.Fprint(w, asJSON(review))
		}))
		defer webhook.Close()
		authority := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw}))
		u.write("webhook.yaml", `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: @NS@}, webhooks: [{
  name: test.example.com, admissionReviewVersions: [v1], sideEffects: None, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: @NS@}},
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}], clientConfig: {url: "`+webhook.URL+`", caBundle: "`+authority+`"}}]}`)
		u.must("kubectl", "create", "-f", "webhook.yaml")
		require.Zero(t, u.shell("while kubectl create configmap denied --dry-run=server; do sleep 0.1; done").status)
		for name, want := range map[string]plan.Code{"denied": plan.Rejected, "broken": plan.Rejected, "real-only": plan.NotChecked} {
			u.chart(name, edit(configMap, "config}", name+"}"))
			planned := u.plan("upgrade", name, name, "--install", "--fail-on", "blocker")
			require.Len(t, planned.Findings, 1)
			assert.Equal(t, want, planned.Findings[0].Code)
			assert.Equal(t, want == plan.Rejected, u.run("helm", "install", name, name).status != 0)
		}
	})
}
