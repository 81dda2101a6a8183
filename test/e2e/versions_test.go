package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The tests here are about what differs between the calling Helm and the SDK that renders for it.

func TestDocumentEnds(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		document := func(name, header, end string) string {
			return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n" + header + "\n    x" + end
		}
		const hook = "  annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}\n"
		write := func(end string) {
			u.chart("app", document("first", "data:\n  a: |+", end), document("last", "data:\n  a: |+", end))
			u.write("app/templates/plain.yaml", document("plain", "data:\n  a: |", end))
			u.write("app/templates/hook.yaml", document("hook", hook+"data:\n  a: |+", end))
		}
		values := func() []string {
			return strings.Split(u.shell(`kubectl get configmaps -o 'jsonpath={range .items[*]}{.metadata.name}={.data}{"\n"}{end}'`).stdout, "\n")
		}
		write("")
		u.must("helm", "install", "r", "app")
		for _, end := range []string{"  ", "\n\n\n"} {
			write(end)
			stored, live, before := u.plan("upgrade", "r", "app"), u.plan("upgrade", "r", "app", "--three-way-merge"), values()
			u.must("helm", "upgrade", "r", "app")
			var changed, planned, plannedLive []string
			for i, value := range values() {
				if name, _, _ := strings.Cut(value, "="); value != before[i] {
					changed = append(changed, name)
				}
			}
			for _, change := range stored.Changes {
				planned = append(planned, change.Name)
			}
			for _, change := range live.Changes {
				plannedLive = append(plannedLive, change.Name)
			}
			assert.Equal(t, changed, planned, "%q", end)
			assert.Equal(t, changed, plannedLive, "%q", end)
			u.must("helm", "diff2", "drift", "r", "--detailed-exitcode")
		}
	})
}

func TestTemplateFunctions(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	for _, value := range []string{
		`{{ if false }}{{ durationSeconds "1m" }}{{ end }}`, `{{ tpl "{{ durationSeconds 60 }}" . }}`, `{{ mustToToml dict | len }}`,
		`{{ print "durationSeconds" }}{{ .Values.durationSeconds }}{{ range list 1 }}{{ break }}{{ end }}`,
	} {
		u.chart("app", edit(configMap, "blue", "x"+value))
		actual, planned := u.run("helm", "template", "r", "app"), u.run("helm", "diff2", "upgrade", "r", "app", "--dry-run")
		require.Equal(t, actual.status, planned.status, "%s\n%s", value, planned)
		assert.Equal(t, strings.Contains(actual.stderr, "not defined"), strings.Contains(planned.stderr, "not defined"), value)
	}
}
