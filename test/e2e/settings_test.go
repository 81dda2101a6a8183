package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

const bumpedChart = `apiVersion: apps/v1
kind: Deployment
metadata: {name: "{{ .Release.Name }}", labels: {helm.sh/chart: "{{ .Chart.Name }}-{{ .Chart.Version }}"}}
spec:
  replicas: {{ .Values.replicas | default 2 }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:{{ .Values.tag }}"}]}
{{- if not .Values.dropClaim }}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
{{- end }}`

// withTwoTargets returns a user whose repository has a list and a helmfile of one chart, and these settings.
func withTwoTargets(t *testing.T, settings string) *user {
	u := inRepository(t, world.helm4)
	u.chart("chart", bumpedChart)
	u.write("values.yaml", "tag: 1.2.3\n")
	u.write("clusters/edge.yaml", "releases:\n- {name: web, namespace: shop, chart: ../chart, values: [../values.yaml]}\n")
	u.write("clusters/prod.yaml", "releases:\n- {name: web, namespace: shop, chart: ../chart, values: [../values.yaml], wait: false}\n")
	u.write(".helm-diff2.yaml", settings)
	u.commitAll()
	return u
}

// gate makes an edit, runs the one line of a required check, and takes the edit back. It returns what a reader learns first.
func (u *user) gate(edit string, flags ...string) string {
	u.t.Helper()
	u.script(edit)
	r := u.runOnce(append([]string{"diff2", "batch", "--base", "main", "--output", "plan"}, flags...)...)
	u.script("git reset -q --hard; git clean -qfd")
	told := fmt.Sprint("exit ", r.status)
	read, _ := plan.Read(strings.NewReader(r.stdout))
	for _, release := range read.Releases {
		told += fmt.Sprintf(", %s %s", release.Target, release.Impact)
	}
	return told + "\n" + r.stderr + r.stdout
}

func TestSettings(t *testing.T) {
	t.Parallel()
	u := withTwoTargets(t, "flags:\n  fail-on: data-loss\ntargets:\n  edge: {file: clusters/edge.yaml}\n  prod: {file: clusters/prod.yaml, max-impact: metadata}\n")
	u.script("sed -i 's/, wait: false//' clusters/prod.yaml; git commit -qam list")
	const bump, drop = "echo 'tag: 1.2.4' > values.yaml;", "echo 'dropClaim: true' >> values.yaml;"
	assert.Regexp(t, "^exit 0, edge none, prod none\n", u.gate("echo '# A remark.' >> .helm-diff2.yaml"))
	assert.Regexp(t, `(?s)^exit 3, edge images, prod images\n.*\(prod\) is images, above --max-impact metadata: an image of Deployment shop/web`, u.gate(bump))
	assert.Regexp(t, "^exit 0, edge images\n", u.gate(bump, "--target", "edge"))
	assert.Regexp(t, `^exit 1\n.*no target "prd" \(did you mean prod\?\)`, u.gate("", "--target", "prd"))

	// A flag beats a variable, which beats the file.
	assert.Regexp(t, "^exit 0, edge images, prod images\n", u.gate(bump, "--max-impact", "images"))
	assert.Regexp(t, "^exit 3", u.gate(drop, "--target", "edge"))
	assert.Regexp(t, "^exit 3,  review\n", u.gate(drop, "clusters/edge.yaml"))
	lenient := u.with("HELM_DIFF_FAIL_ON=blocker")
	assert.Regexp(t, "^exit 0", lenient.gate(drop, "--target", "edge"))
	assert.Regexp(t, "^exit 3", lenient.gate(drop, "--target", "edge", "--fail-on", "warning"))

	// The pull request's own edits open no gate.
	assert.Regexp(t, `(?s)^exit 3, edge review\n.*removes --fail-on \\"data-loss`, u.gate(drop+"sed -i /fail-on/d .helm-diff2.yaml", "--target", "edge"))
	assert.Regexp(t, "^exit 3, edge review, prod review\n", u.gate(drop+"rm .helm-diff2.yaml"))
	assert.Regexp(t, `^exit 3, edge review, prod \(as at the base\) images\n`, u.gate(bump+"sed -i /prod/d .helm-diff2.yaml"))
	assert.Regexp(t, `(?s)^exit 3.*would hide changes to Deployment`, u.gate(bump+`sed -i 's/^flags:/&\n  ignore: "*"/' .helm-diff2.yaml`))
	assert.Regexp(t, `(?s)^exit 0, edge review\n.*where it accepts data-loss`,
		u.gate(drop+`sed -i 's/^flags:/&\n  allow: [data-loss, rules-changed]/' .helm-diff2.yaml`, "--target", "edge"))
	assert.Regexp(t, `^exit 1\n.*yaml:2: diff-tool is refused`, u.gate(`sed -i 's/^flags:/&\n  diff-tool: touch ran/' .helm-diff2.yaml`))
	assert.Regexp(t, `^exit 1\n.*refused the link`, u.gate("ln -sf ../outside.yaml .helm-diff2.yaml"))

	// Paths count from the top. show reads the file too, and the commands of helm-diff do not.
	u.script(drop)
	below := u.with("HELM_DIFF_PLAN_DIR=" + filepath.Join(u.dir, "..", "plans"))
	below.dir = filepath.Join(u.dir, "clusters")
	below.expect(3, "helm", "diff2", "batch", "--base", "main")
	saved, err := os.ReadDir(filepath.Join(u.dir, "..", "plans"))
	require.NoError(t, err)
	assert.Len(t, saved, 2)
	u.script("rm ../plans/$(grep -l maxImpact ../plans/* | xargs basename)")
	u.expect(3, "diff2", "show", "../plans")
	u.expect(0, "diff2", "show", "../plans", "--fail-on", "blocker")
	u.expect(3, "diff2", "show", "../plans", "--allow", "data-loss", "--max-impact", "images")
	u.write(".helm-diff2.yaml", "mistyped: true")
	u.must("diff2", "local", "chart", "chart", "--set", "tag=1")
}

func TestHelmsFlagsBeatATargets(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm3).with("HELM_NAMESPACE=")
	u.chart("chart", colourMap)
	u.write("list.yaml", "releases: [{name: web, chart: ./chart}]")
	u.write(".helm-diff2.yaml", "targets: {a: {file: list.yaml, namespace: shop, kube-context: prod}}")
	u.commitAll()
	where := func(flags ...string) string {
		release := u.plan(append([]string{"batch", "--base", "main"}, flags...)...)
		return release.Namespace + " " + release.KubeContext
	}
	assert.Equal(t, "shop prod", where())
	assert.Equal(t, "other staging", where("--namespace", "other", "--kube-context", "staging"))
}

func TestBatchWithoutSettings(t *testing.T) {
	t.Parallel()
	u := withTwoTargets(t, "")
	assert.Contains(t, u.gate(""), "targets:\n  edge:\n    file: clusters/edge.yaml\n  prod:\n    helmfile: clusters/prod.yaml")
	assert.Contains(t, u.gate("", "clusters/prod.yaml"), "did you mean --helmfile clusters/prod.yaml?")
	assert.Contains(t, u.expect(1, "diff2", "batch", "clusters/edge.yaml", "--kube-context", "prod").stderr, "--base origin/main")

	u.script("git rm -q .helm-diff2.yaml; sed 's|\\.\\./|./|g' clusters/prod.yaml > helmfile.yaml")
	u.commitAll()
	assert.Regexp(t, "^exit 0,  metadata\n", u.gate("sed -i 's/^version:.*/version: 9.0.0/' chart/Chart.yaml"))
	// No object shows these.
	assert.Regexp(t, "(?s)^exit 0,  review\n.*the flags or the hooks", u.gate("sed -i 's/wait: false/force: true/' helmfile.yaml"))
	const hook = "sed -i 's/wait: false/hooks: [{events: [postsync], command: date}]/' helmfile.yaml"
	assert.Regexp(t, "(?s)^exit 0,  review\n.*the flags or the hooks", u.gate(hook))
	u.script(hook)
	u.commitAll()
	assert.Regexp(t, "(?s)^exit 0,  review\n.*runs the programs", u.gate("echo 'tag: 1.2.4' > values.yaml"))
}

func TestNothingThatHidesAChangeLowersItsImpact(t *testing.T) {
	t.Parallel()
	u := withTwoTargets(t, "flags: {file: clusters/edge.yaml, max-impact: images}")
	for _, flag := range []string{"--ignore=* spec.replicas", "--suppress=*", "--mask=*", "--suppress-output-line-regex=replicas"} {
		assert.Regexp(t, "(?s)^exit 3,  review\n.*changes spec.replicas", u.gate(`printf 'tag: 1.2.4\nreplicas: 3' > values.yaml`, flag), flag)
		assert.Regexp(t, "^exit 0,  images\n", u.gate("echo 'tag: 1.2.4' > values.yaml", flag), flag)
	}
	u.write("values.yaml", "tag: 2.0.0")
	u.expect(3, "diff2", "batch", "--base", "main", "--output", "simple")
}
