package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// A password that lookup keeps, with its checksum, and a word that each deploy draws anew.
const keptAndDrawn = `{{- $old := lookup "v1" "Secret" .Release.Namespace .Release.Name }}
{{- $password := dig "data" "password" (randAlphaNum 12 | b64enc) $old -}}
{apiVersion: v1, kind: Secret, metadata: {name: "{{ .Release.Name }}"}, data: {password: "{{ $password }}"}}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: "{{ .Release.Name }}"
  annotations: {checksum/secret: "{{ print $password .Values.colour | sha256sum }}"}
data: {colour: "{{ .Values.colour }}"{{ if .Values.draws }}, word: "{{ randAlpha 8 }}"{{ end }}}`

func TestAPullRequestsPlanBindsItsDeploy(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4).with("KUBECONFIG="+world.kubeconfig, "HELM_DIFF_PLAN_KEY=key-of-the-team")
	u.chart("chart", keptAndDrawn)
	list := func(web, other, more string) {
		u.write("releases.yaml", "releases:\n- {name: web, chart: ./chart, set: [colour="+web+", draws=true]}\n- {name: other, chart: ./chart, set: [colour="+other+"]}\n"+more)
	}
	deploy := func(name, values string) {
		u.must("helm", "upgrade", "--install", name, "chart", "--set", "colour="+values)
	}
	expect := func(status int, plans string, flags ...string) string {
		t.Helper()
		return u.expect(status, append([]string{"diff2", "batch", "releases.yaml", "--expect", plans}, flags...)...).stderr
	}
	const fresh, late = "- {name: fresh, chart: ./chart, set: [colour=red]}\n", "- {name: late, chart: ./chart, set: [colour=red]}\n"
	list("red", "red", "- {name: leaves, chart: ./chart}\n")
	u.commitAll()
	deploy("web", "red,draws=true")
	deploy("other", "red")
	list("blue", "red", fresh)
	u.runOnce("diff2", "batch", "releases.yaml", "--base", "main", "--output-file", "plan=../base.json")

	// Others merge in the meantime.
	list("blue", "green", fresh+late)
	assert.Regexp(t, `(?s)other: It would be changed.*late: No reviewed plan`, expect(3, "../base.json"))
	deploy("other", "green")
	deploy("late", "red")
	assert.NotContains(t, expect(0, "../base.json"), "not bound")
	expect(0, "../base.json", "--three-way-merge", "--output-file", "plan=../live.json")

	list("pink", "green", fresh+late)
	assert.Contains(t, expect(3, "../base.json"), "colour has another value")
	list("blue", "green", fresh+late)
	deploy("web", "grey,draws=true")
	assert.Contains(t, expect(3, "../base.json"), "Its change is not the reviewed one: data.colour")

	// The job is run again.
	deploy("web", "blue,draws=true")
	deploy("fresh", "red")
	expect(0, "../base.json")
	expect(0, "../live.json", "--three-way-merge")
}
