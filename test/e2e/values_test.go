package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

// TestValues holds what the plan renders against what the real upgrade then stores.
func TestValues(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		template := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Chart.Name }}}\ndata:\n  values: {{ toJson .Values | quote }}\n  revision: '{{ .Release.Revision }}'"
		for _, side := range []string{"old", "new"} {
			u.chart(side, template)
			u.write(side+"/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: sub, version: 1.0.0, condition: sub.on}]}")
			u.write(side+"/values.yaml", "a: default\nimage: "+side+"\nnested: {x: 1, z: null}\nsub: {over: null}\n")
			u.write(side+"/charts/sub/Chart.yaml", "{apiVersion: v2, name: sub, version: 1.0.0}")
			u.write(side+"/charts/sub/values.yaml", "{over: 1, top: null, deep: {unset: null, set: "+side+"}}")
			u.write(side+"/charts/sub/templates/a.yaml", template)
		}
		u.write("plain.yaml", "a: file\nbig: 12345678901\n")
		u.write("windows.yaml", "\ufeff---\r\n# comment\r\nbase: &base {k: v}\r\ncopy: *base\r\n")
		u.write("empty.yaml", "# nothing\n")
		u.write("documents.yaml", "--- # one\na: 1\n---\n---\nb: 2\n")
		u.must("helm", "install", "r", "old", "--set", "a=mine,kept=1")
		for _, flags := range []string{
			"new", "old --reuse-values --set b=1", "new --reuse-values", "new --reset-then-reuse-values --set nested.x=2", "new --reset-values",
			"new -f plain.yaml,windows.yaml -f empty.yaml", "new -f documents.yaml", "new -f - < plain.yaml",
			`new --set-string n=1 --set-json 'j={"k":[1]}' --set-literal 'l=a,b' --set-file f=plain.yaml --set 'list={a,b}'`,
			"new --set a=null,nested.x=null,nested.z=null,nested.none=null,sub.deep.unset=null", "new --set sub.on=false", "old",
		} {
			saved := u.shell("helm diff2 upgrade r " + flags + " --output plan")
			planned, err := plan.Read(strings.NewReader(saved.stdout))
			require.NoError(t, err, "%s\n%s", flags, saved)
			require.Zero(t, u.shell("helm upgrade r "+flags).status, flags)
			stored := u.must("helm", "get", "manifest", "r")
			rendered := 0
			for _, change := range planned.Releases[0].Changes {
				if change.After != nil {
					rendered++
					assert.Contains(t, stored, change.AfterText, flags)
				}
			}
			assert.Equal(t, strings.Count(stored, "# Source:"), rendered, flags)
		}
	})
}

// TestTemplatesAsPeopleSaveThem expects no change after the real install of each, and the same objects.
func TestTemplatesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		object := func(name string) string {
			return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n  labels: &l {a: b}\n  annotations: *l\ndata:\n  k: |\n    ---\n    text\n"
		}
		u.chart("app", "# only a comment\n---\n---   \n"+object("a")+"--- # a comment\n"+object("b")+"...\n")
		u.write("app/templates/windows.yaml", "\ufeff"+strings.ReplaceAll("---\n"+object("c")+"---\n"+object("d")+"---\n", "\n", "\r\n"))
		u.write("app/templates/list.yaml", `{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "e"}}]}`)
		var names []string
		for _, change := range u.plan("upgrade", "r", "app", "--install").Changes {
			names = append(names, "configmap/"+change.Name)
		}
		u.must("helm", "install", "r", "app")
		assert.Equal(t, strings.Fields(u.shell("kubectl get configmaps -o name").stdout), names)
		u.must("helm", "diff2", "upgrade", "r", "app", "--detailed-exitcode")
		u.must("helm", "diff2", "upgrade", "r", "app", "--detailed-exitcode", "--three-way-merge")
	})
}
