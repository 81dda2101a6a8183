package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Only Helm 3 takes a variable that is set twice.
func TestHelmBinaryOfAHelmfileDeploys(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	u.chart("app", `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i, env: [{name: A, value: a}, {name: A, value: b}]}]}}}}`)
	const releases = "\nreleases: [{name: r, namespace: '@NS@', chart: ./app}]"
	gate := []string{"diff2", "batch", "--helmfile", "helmfile.yaml", "--fail-on", "blocker"}
	u.write("helmfile.yaml", "helmBinary: ./absent"+releases)
	assert.Contains(t, u.expect(3, gate...).stderr, "cannot be run with its helmBinary")
	u.write("helmfile.yaml", "helmBinary: "+world.helm3.path+releases)
	u.expect(0, gate...)
	u.must("helmfile", "sync")
}

// helm-secrets is not installed here.
func TestBaseOfHelmfileSecretsWithNoKey(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	encrypted := func(data string) string {
		return "ENC[AES256_GCM,data:" + data + ",iv:aXY=,tag:dGFn,type:str]\nsops: {mac: m}\n"
	}
	u.chart("app", `{apiVersion: v1, kind: ConfigMap, metadata: {name: m}, data: {tag: "{{ .Values.tag }}", has: "{{ required "word" .Values.word | len }}"}}`)
	u.write("own.yaml", "word: "+encrypted("own1"))
	u.write("all.yaml", "word: "+encrypted("all1"))
	u.write("helmfile.yaml", "environments: {default: {secrets: [all.yaml]}}\n---\nreleases: [{name: r, chart: ./app, secrets: [own.yaml], values: [{tag: v1}]}]")
	u.commitAll()
	planned := func(edit string, status int) string {
		u.script(edit)
		defer u.script("git checkout -q .")
		r := u.runOnce("diff2", "batch", "--helmfile", "helmfile.yaml", "--base", "main", "--detailed-exitcode")
		assert.Equal(t, status, r.status, r)
		return r.stdout + r.stderr
	}
	planned("true", 0)
	assert.Regexp(t, `(?s)\+.*v2.*cannot decrypt its secrets`, planned("sed -i.old s/v1/v2/ helmfile.yaml", 2))
	// The chart does not show this change.
	planned("sed -i.old s/own1/own2/ own.yaml", 2)
}
