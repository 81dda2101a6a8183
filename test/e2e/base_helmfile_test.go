package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const valuesMap = `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}"}, data: {{ toJson .Values }}}`

func ofHelmfile(name string) []string { return []string{"batch", "--helmfile", name} }

func TestBaseOfVolatileHelmfileValues(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	u.chart("app", valuesMap)
	u.write("helmfile.yaml.gotmpl", `releases:
  - {name: file, chart: ./app, values: [file.gotmpl]}
  - {name: inline, chart: ./app, values: [{at: "{{ now }}"}]}
  - {name: flag, chart: ./app, set: [{name: key, value: "k{{ randAlpha 9 }}"}]}
`)
	u.write("file.gotmpl", "colour: blue\nat: {{ now | quote }}\nbuild: v1-{{ now | unixEpoch }}\nkey: {{ randAlpha 20 }}\n")
	u.commitAll()
	words := ofHelmfile("helmfile.yaml.gotmpl")
	planned := func(edit string) result {
		u.script(edit)
		defer u.script("git checkout -q .")
		return u.runOnce(append([]string{"diff2"}, append(words, "--base", "main", "--detailed-exitcode", "--output", "plan")...)...)
	}
	same := planned("true")
	assert.Zero(t, same.status, same)
	assert.Contains(t, same.stdout, "only their fixed parts are compared: at")

	change := u.releasesOf(planned("sed -i.old 's/blue/red/; s/v1/v2/' file.gotmpl"))[0].Changes
	require.Len(t, change, 1)
	before, after := change[0].Before["data"].(tree), change[0].After["data"].(tree)
	for key, differs := range map[string]bool{"colour": true, "build": true, "at": false, "key": false} {
		assert.Equal(t, differs, before[key] != after[key], key)
	}
}

func TestBaseOfHelmfileValuesThatTheJobCannotEvaluate(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	u.chart("app", valuesMap)
	u.chart("other", valuesMap)
	u.write("helmfile.yaml", `releases:
  - {name: locked, chart: ./other, values: [locked.gotmpl]}
  - {name: open, chart: ./app, values: [open.yaml]}
`)
	u.write("locked.gotmpl", "login: {{ requiredEnv \"LOGIN\" }}\ntext: ref+file://text.txt\n")
	u.write("open.yaml", "colour: blue\n")
	u.write("text.txt", "blue")
	u.commitAll()
	u.unrenderable = []string{"locked"}
	words := ofHelmfile("helmfile.yaml")
	read := u.after("echo 'colour: red' > open.yaml", words, "open changed change")
	assert.Contains(t, fmt.Sprint(read.Releases[0].Findings), "cannot be evaluated on either side")
	for _, edit := range []string{"echo 'more: x' >> locked.gotmpl", "echo red > text.txt", "echo 'a: b' > other/values.yaml"} {
		u.after(edit, words, "locked error")
	}
	u.script(`cp locked.gotmpl plain; echo 'more: ref+file://{{ print "op" "en.yaml" }}' >> locked.gotmpl`)
	u.commitAll()
	u.after("echo 'colour: red' > open.yaml", words, "locked error", "open changed change")
	u.script(`cp plain locked.gotmpl; echo 'more: {{ readFile (print "op" "en.yaml") | quote }}' >> locked.gotmpl`)
	u.commitAll()
	u.after("echo 'colour: red' > open.yaml", words, "locked error", "open changed change")
}

func TestBaseOfHelmfilesThatShareNames(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	site := serveCharts(u, "one")
	u.write("helmfile.yaml", "helmfiles: [repositories.yaml, east.yaml, west.yaml]\n")
	u.write("repositories.yaml", "repositories: [{name: ours, url: "+site.URL+"}]\n")
	for _, cluster := range []string{"east", "west"} {
		u.write(cluster+".yaml", fmt.Sprintf(`helmDefaults: {kubeContext: %s}
releases: [{name: web, chart: ours/one, version: 1.0.0, values: [%[1]s.gotmpl], labels: {side: %[1]s}}]`, cluster))
		u.write(cluster+".gotmpl", "colour: none\n---\ncolour: {{ readFile \""+cluster+".txt\" }}\n")
		u.write(cluster+".txt", cluster)
	}
	u.commitAll()
	for i, cluster := range []string{"east", "west"} {
		changed := u.after("printf red > "+cluster+".txt", ofHelmfile("helmfile.yaml"), "web changed change").Releases[i]
		assert.Equal(t, cluster, changed.KubeContext)
		require.Len(t, changed.Changes, 1)
		assert.Contains(t, changed.Changes[0].BeforeText, "1.0.0 "+cluster)
	}
	assert.Contains(t, u.shell("diff2 batch --helmfile helmfile.yaml --base main --state-values-file <(echo 'a: b')").stderr, "is piped in")
	assert.Len(t, u.after("printf red > west.txt", append(ofHelmfile("helmfile.yaml"), "-l", "side=east")).Releases, 1)
}
