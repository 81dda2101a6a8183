package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/output/forge/forgetest"
)

const (
	loginSecret = `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {a: "{{ .Values.password }}", b: "{{ .Values.word }}", c: "canary-in-template-1"}}`
	// tellingPolicy prints both sides of a Secret, and fails on one of its values.
	tellingPolicy = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: telling}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [secrets]}]}, validations: [
    {expression: "false", messageExpression: "'is ' + object.data.a + ' ' + object.data.c"},
    {expression: "false", messageExpression: "'was ' + oldObject.data.a + ' ' + oldObject.data.c"},
    {expression: "false", messageExpression: "'has ' + oldObject.data.live"},
    {expression: "object.data[object.data.a] == ''"}]}}`
)

// watched is a job that writes every format, a folder of plans and a comment.
type watched struct {
	*user
	server *forgetest.Server
}

func newWatched(t *testing.T) watched {
	server := forgetest.GitHub(t)
	u := inGitHubJob(newUser(t, world.helm4), server, "acme/shop")
	u.chart("old", loginSecret)
	u.write("old/values.yaml", "password: canary-default-1\n")
	u.chart("new", edit(loginSecret, "template-1", "template-2"))
	u.write("new/values.yaml", "password: canary-default-2\n")
	u.write("policy.yaml", tellingPolicy)
	u.write(".gitignore", "kubeconfig-*\n")
	return watched{u, server}
}

// try expects a status and a text, and no canary in anything that the run has written.
func (w watched) try(status int, want, line string) {
	w.t.Helper()
	words := strings.Fields("diff2 " + line + " --debug --comment --detailed-exitcode")
	for format := range strings.FieldsSeq(everyFormat) {
		words = append(words, "--output-file", format+"=.home/out/"+format)
	}
	r := w.with("HELM_DIFF_PLAN_DIR=.home/out").run(words...)
	assert.Equal(w.t, status, r.status, "%s\n%s", line, r)
	assert.Contains(w.t, r.String(), want, line)
	written := w.shell(`find .home/out .home/summary.md "$TMPDIR" -type f -exec cat {} + -delete`).stdout
	leaks := regexp.MustCompile(`.{0,200}(canary|Y2FuYXJ5).{0,40}`).FindAllString(fmt.Sprint(r, written, w.server.Comments), 3)
	assert.Empty(w.t, leaks, line)
}

func TestSecretsNeverShowAgainstACluster(t *testing.T) {
	t.Parallel()
	w := newWatched(t)
	w.declareForGitOps()
	w.write("cluster/plain.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {name: plain}, data: {text: "the ${word}"}}`)
	w.write("apps/own.yaml", edit(ownApplication, "releaseName: r", "releaseName: r, parameters: [{name: password, value: canary-parameter}]"))
	w.write("list.yaml", "releases: [{name: r, chart: ./new, set: [word=canary-listed]}]")
	w.declareForTerraform("canary-second", "canary-sensitive")
	w.commit()
	w.script(`helm install r new --set word=canary-first; helm upgrade r old --set word=canary-second
kubectl patch secret login -p '{"stringData": {"live": "canary-live"}}'
kubectl annotate secret login argocd.argoproj.io/tracking-id=$NS:/Secret:$NS/login
kubectl create secret generic outside --from-literal word=canary-outside
kubectl create secret generic pruned --from-literal word=canary-pruned
kubectl label secret pruned kustomize.toolkit.fluxcd.io/name=own kustomize.toolkit.fluxcd.io/namespace=$NS
kubectl annotate secret pruned argocd.argoproj.io/tracking-id=$NS:/Secret:$NS/pruned`)
	for _, line := range []string{"upgrade r new --set word=canary-third", "rollback r 1", "uninstall r", "batch list.yaml", ofFlux, ofArgoCD, ofTerraform, ofSettings} {
		w.try(2, "login, Secret", line)
		w.try(2, "[policy]", line+" --three-way-merge --check-permissions --policy policy.yaml")
	}
	w.try(2, "login, Secret", "revision r 1 2")

	for _, key := range []string{"", "canary-key-0123456789abcdef0123456789"} {
		keyed := watched{w.with("HELM_DIFF_PLAN_KEY=" + key), w.server}
		assert.NotRegexp(t, "canary|Y2FuYXJ5", keyed.shell("diff2 upgrade r new --set word=canary-third --output plan | tee .home/reviewed.json").String())
		keyed.try(3, "[plan-differs]", "upgrade r new --set word=canary-not-the-third,password=canary-more --expect .home/reviewed.json")
	}

	refusing := watched{w.proxied(func(request string) fault {
		if strings.Contains(request, "/secrets/login?") && strings.Contains(request, "dryRun") {
			return statusFault(502, "no: canary-in-template-2")
		}
		return nil
	}), w.server}
	for _, line := range []string{"rollback r 1", ofFlux, ofArgoCD} {
		refusing.try(1, "no: ", line+" --three-way-merge")
	}

	w.chart("new", "{{ fail (toJson .Values) }}")
	w.try(1, "word", ofFlux)
	w.try(1, "password", ofArgoCD)
	w.try(1, "word", ofTerraform)
}

func TestSecretsNeverShowInAPullRequest(t *testing.T) {
	t.Parallel()
	w := newWatched(t)
	w.declareForGitOps()
	w.write("cluster/secret.yaml", `{apiVersion: v1, kind: Secret, metadata: {name: outside}, stringData: {word: canary-committed-1}}`)
	w.write("cluster/plain.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {name: plain}, data: {text: "the ${word}"}}`)
	w.write("values.yaml", "password: canary-values-1\nword: canary-word-1\n")
	w.write("list.yaml", "releases: [{name: r, chart: ./new, values: [values.yaml]}]")
	w.write("helmfile.yaml", "releases: [{name: r, chart: ./new, values: [values.yaml], set: [{name: word, value: canary-set-1}]}]")
	w.write("apps/own.yaml", edit(ownApplication, "releaseName: r", "releaseName: r, valueFiles: [/values.yaml]"))
	w.write("new/ci/a-values.yaml", "password: canary-case-1\n")
	w.declareForTerraform("canary-sensitive-1", "canary-sensitive-2")
	w.commit()
	w.script(`sed -i 's/\(canary-[a-z]*\)-1/\1-2/' values.yaml helmfile.yaml cluster/secret.yaml new/ci/a-values.yaml`)
	lines := []string{"local new -f values.yaml", "batch list.yaml", "batch --helmfile helmfile.yaml", ofFlux, ofArgoCD, ofCharts, ofSettings}
	for _, line := range lines {
		w.try(2, "[policy]", line+" --base main --policy policy.yaml")
	}

	w.write("values.yaml", "password: *canary-anchor\n")
	w.write("new/ci/a-values.yaml", "password: *canary-anchor\n")
	w.write("cluster/secret.yaml", `{apiVersion: v1, kind: Secret, metadata: {name: outside}, stringData: {word: *canary-anchor}}`)
	for _, line := range lines {
		w.try(1, "Error", line+" --base main")
	}

	w.write(".helm-diff2.yaml", "flags: {set: *canary-anchor}")
	w.try(1, ".helm-diff2.yaml", "batch --base main")
	w.write("terraform.json", `{"format_version": canary-unquoted}`)
	w.script("git checkout -q .helm-diff2.yaml")
	w.try(1, "terraform.json", ofTerraform+" --base main")

	// With a stand-in that is not there, nothing is fetched.
	const address = "https://deployer:canary-login@git.example.com/far"
	w.write("apps/own.yaml", edit(ownApplication, "https://git.example.com/fleet", address))
	w.try(1, "Error", "batch --argocd apps --base main --source https://git.example.com/fleet=. --source "+address+"=absent")
	w.try(1, "Error", "batch --argocd apps --base main --source "+address)
}
