package e2e

import (
	"encoding/base64"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const everyFormat = "diff simple json yaml structured template dyff plan markdown html review unified"

// TestSecretsNeverShow plants values wherever a secret can stand, and reads all that the plugin writes.
func TestSecretsNeverShow(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		secret := func(name, rest string) string {
			return "apiVersion: v1\nkind: Secret\nmetadata:\n  name: " + name + "\n" + rest
		}
		planted := func(value string) []string {
			encoded := base64.StdEncoding.EncodeToString([]byte(value))
			return []string{
				secret("data", "data: {a: "+encoded+"} # "+value),
				"# " + value + "\n" + secret("text", "stringData:\n  a: |\n    first line\n    "+value),
				secret("hook", "  annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}\nstringData: {a: "+value+"}"),
				secret("applied", `  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"data":{"a":"`+encoded+`"}}'}`),
				"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: loose}\ndata:\n  PASSWORD_ADMIN: " + value + "-named # " + value + "-named\n  run: mysql -p" + value + "-flag",
				"{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Secret, metadata: {name: listed}, data: {a: " + encoded + "}}]}",
			}
		}
		var seen strings.Builder
		try := func(u *user, line string) result {
			// Under --debug, Helm 4 itself prints the command line.
			words := strings.Fields("diff2 " + line + " --debug")
			for _, format := range strings.Fields(everyFormat) {
				words = append(words, "--output-file", format+"=out/"+format)
			}
			r := u.with("HELM_DIFF_PLAN_DIR=out").run(words...)
			seen.WriteString(line + "\n" + r.String() + u.shell(`find out "$TMPDIR" -type f -exec cat {} + -delete`).stdout)
			return r
		}
		u.chart("old", planted("canary-one")...)
		u.chart("new", planted("canary-two")...)
		u.must("helm", "install", "r", "old")
		require.Zero(t, u.shell(`kubectl apply -f - <<< '{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "data"}, "stringData": {"b": "canary-live"}}'`).status)
		for _, line := range []string{"upgrade r new", "upgrade r new --three-way-merge", "upgrade r new --three-way-merge --dry-run=none", "local old new --normalize-manifests -D 0.9", "uninstall r"} {
			r := try(u, line)
			require.Contains(t, r.stdout, "Secret", "%s\n%s", line, r)
		}
		try(u, "drift r")

		for _, broken := range []string{
			secret("data", "data: {a: canary-not-base64!}"), secret("data", "stringData: {a: [canary-list]}"), secret("data", "stringData: canary-scalar"),
			secret("data", "stringdata: {a: canary-misspelt}"), secret("data", "stringData: {a: *canary-anchor}"), secret("data", "stringData: {a: {canary-key: 1}: 2}"),
			secret("data", "stringData: {a: !!int canary-tag}"), secret("data", "  labels: oops\nstringData: {a: canary-labels}"),
			secret("data", "stringData: {a: canary-type}\ntype: kubernetes.io/dockerconfigjson"), "canary-alone", secret("new", "data: {a: canary-new!}"),
		} {
			u.chart("broken", broken)
			try(u, "upgrade r broken --three-way-merge")
			try(u, "local old broken")
		}
		for _, flag := range []string{"--set a=x,canary-comma", `--set-json a={"canary-json`, `--set-json {"a":canary-object`, "canary-stray", "--set password=canary-fails"} {
			u.chart("broken", "{{ fail (toJson .Values) }}")
			require.Equal(t, 1, try(u, "upgrade r broken "+flag).status)
		}
		for _, code := range []int{422, 502} {
			try(u.proxied(func(request string) fault {
				if strings.Contains(request, "dryRun") {
					return statusFault(code, "no: canary-two, "+base64.StdEncoding.EncodeToString([]byte("canary-one")))
				}
				return nil
			}), "upgrade r new --three-way-merge")
		}

		// "canary" is six bytes, so every value's base64 starts alike.
		leaks := regexp.MustCompile(`.{0,200}(canary|Y2FuYXJ5).{0,40}`)
		for line := range strings.Lines(seen.String()) {
			if !strings.HasPrefix(line, "upgrade r broken ") {
				assert.Empty(t, leaks.FindString(line))
			}
		}
		assert.Contains(t, u.must("helm", "diff2", "upgrade", "r", "new", "--show-secrets-decoded"), "canary-two")
	})
}
