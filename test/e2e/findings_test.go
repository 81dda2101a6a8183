package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/plan"
)

// findingCase is an upgrade, and what the plan must say of it. If it has a blocker, the real upgrade must
// fail, and pass after the fix; if not, it must pass.
type findingCase struct {
	name     string
	onlyHelm int
	// first runs before the install of old, and setup after it. Without old there is no release.
	first, setup   string
	old, new       []string
	files          map[string]string
	install, flags []string
	// want holds the blockers and the warnings, and note one note that must be there.
	want []string
	// newAPIVersion adds data-loss to them under a Helm that deletes such an object.
	newAPIVersion bool
	note          plan.Code
	// byHand does what a fix can only advise, and after must pass once the upgrade has.
	byHand, after string
}

func TestFindings(t *testing.T) {
	t.Parallel()
	for _, c := range slices.Concat(blockerCases(), warningCases(), harmlessCases()) {
		for _, helm := range []helmProgram{world.helm3, world.helm4} {
			if c.onlyHelm == 0 || c.onlyHelm == helm.major {
				t.Run(c.name+"/"+helm.String(), func(t *testing.T) {
					t.Parallel()
					c.run(t, newUser(t, helm))
				})
			}
		}
	}
}

func (c findingCase) run(t *testing.T, u *user) {
	u.chart("old", c.old...)
	u.chart("new", c.new...)
	u.write("crd.yaml", definition)
	for name, text := range c.files {
		u.write(name, text)
	}
	script := func(text string) {
		r := u.shell(text)
		require.Zero(t, r.status, "%s\n%s", text, r)
	}
	if script(c.first); c.old != nil {
		u.must(append([]string{"helm", "install", "r", "old"}, c.install...)...)
	}
	script(c.setup)
	upgrade := []string{"upgrade", "r", "new", "--install"}
	for _, flag := range c.flags {
		upgrade = append(upgrade, strings.ReplaceAll(flag, "@NS@", u.namespace))
	}
	planned := u.plan(append(upgrade, "--fail-on", "blocker")...)
	version, err := helm.Caller(t.Context(), u.helm.path, "")
	require.NoError(t, err)
	if c.newAPIVersion && version.DeletesOnNewAPIVersion() {
		c.want = append(c.want, "data-loss")
	}
	require.ElementsMatch(t, c.want, slices.Concat(codes(planned, plan.Blocker), codes(planned, plan.Warning)), asJSON(planned.Findings))
	if c.note != "" {
		require.Contains(t, codes(planned, plan.Note), string(c.note))
	}
	if planned.Status == plan.Blocked {
		require.NotZero(t, u.run(append([]string{"helm"}, upgrade...)...).status, "Helm passes: %s", asJSON(planned.Findings))
	}
	for _, finding := range planned.Findings {
		if finding.Severity == plan.Note {
			continue
		}
		require.NotEmpty(t, finding.Fix)
		fixed := u.run("bash", "-euo", "pipefail", "-c", finding.Fix)
		require.Zero(t, fixed.status, "%s\n%s", finding.Fix, fixed)
		if advised := regexp.MustCompile(`(?i)upgrade (?:once )?with (--\S+)$`).FindStringSubmatch(finding.Fix); advised != nil {
			upgrade = append(upgrade, advised[1])
		}
	}
	script(c.byHand)
	u.must(append([]string{"helm"}, upgrade...)...)
	script(c.after)
}

// No controller runs here, so the tests fill in a quota's status, and wait until admission has seen it.
const quotaOfTwo = `kubectl create quota few --hard count/configmaps=2
kubectl patch quota few --subresource status -p '{"status":{"hard":{"count/configmaps":"2"},"used":{"count/configmaps":"2"}}}'
while kubectl create configmap probe --dry-run=server; do sleep 0.1; done
`

const raiseQuota = `kubectl patch quota few --subresource status -p '{"status":{"hard":{"count/configmaps":"9"}}}'
until kubectl create configmap probe --dry-run=server; do sleep 0.1; done
`

// rewriteRecord stores revision 1 again, with this status and as this revision.
func rewriteRecord(status string, revision int) string {
	return fmt.Sprintf(`body=$(kubectl get secret sh.helm.release.v1.r.v1 -o 'jsonpath={.data.release}' | base64 -d | base64 -d | gunzip |
  sed 's/"status":"deployed"/"status":"%[1]s"/; s/"version":1,/"version":%[2]d,/' | gzip | base64 | tr -d '\n')
kubectl delete secret sh.helm.release.v1.r.v%[2]d --ignore-not-found
kubectl create secret generic sh.helm.release.v1.r.v%[2]d --type helm.sh/release.v1 --from-literal "release=$body"
kubectl label secret sh.helm.release.v1.r.v%[2]d owner=helm name=r status=%[1]s version=%[2]d`, status, revision)
}

func blockerCases() []findingCase {
	one := func(document string) []string { return []string{document} }
	autoscaler := `{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`
	hook := edit(extraMap, "extra}", "extra, annotations: {helm.sh/hook: 'pre-install,pre-upgrade', helm.sh/hook-delete-policy: hook-failed}}")
	return []findingCase{
		{
			name: "made by hand", old: one(configMap), new: []string{configMap, extraMap, service}, want: []string{"not-owned", "not-owned"},
			setup: "kubectl create configmap extra; kubectl create service clusterip web --tcp 80 --dry-run=client -o json | sed 's/\"name\": \"80\"/\"name\": \"a\"/' | kubectl create -f -",
		},
		{
			name: "owned by another release", new: one(extraMap), want: []string{"not-owned"},
			files: map[string]string{"other/Chart.yaml": "{apiVersion: v2, name: other, version: 1.0.0}", "other/templates/a.yaml": extraMap},
			setup: "helm install other other", after: "rm other/templates/a.yaml; helm upgrade other other; kubectl get configmap extra",
		},
		{
			name: "only the apiVersion changes", old: one(autoscaler), new: one(edit(autoscaler, "autoscaling/v1", "autoscaling/v2")),
			setup: "kubectl annotate hpa web meta.helm.sh/release-name-", want: []string{"not-owned"}, newAPIVersion: true,
		},
		{name: "selector", old: one(deployment), new: one(edit(deployment, "app: web", "app: site")), want: []string{"immutable-field"}},
		{
			name: "immutable by a rule of its CRD", old: one(edit(gadget, "colour: blue", "serial: a")), new: one(edit(gadget, "colour: blue", "serial: b")),
			want: []string{"immutable-field"},
		},
		{name: "another manager", onlyHelm: 4, old: one(deployment), new: one(deployment), setup: "kubectl scale deployment web --replicas 5", want: []string{"field-conflict"}},
		{name: "invalid", old: one(configMap), new: one(edit(service, "80", "80000")), want: []string{"rejected"}, byHand: "sed -i s/80000/80/ new/templates/all.yaml"},
		{name: "unknown field", onlyHelm: 4, new: one(edit(service, "spec: {", "spec: {made: up, ")), want: []string{"rejected"}, byHand: "sed -i 's/made: up, //' new/templates/all.yaml"},
		{name: "no such namespace", old: one(configMap), new: []string{configMap, edit(extraMap, "extra}", "extra, namespace: @NS@-b}")}, want: []string{"rejected"}},
		{name: "a hook that is in its own way", onlyHelm: 3, old: one(hook), new: one(hook), want: []string{"rejected"}},
		{name: "quota", old: one(configMap), new: []string{configMap, extraMap}, setup: quotaOfTwo, want: []string{"rejected"}, byHand: raiseQuota},
		{
			name: "quota of two together", old: one(configMap), new: []string{configMap, extraMap, edit(extraMap, "extra", "third")}, want: []string{"rejected"},
			setup: quotaOfTwo + `kubectl patch quota few --subresource status -p '{"status":{"used":{"count/configmaps":"1"}}}'
until kubectl create configmap probe --dry-run=server; do sleep 0.1; done`,
			byHand: "kubectl get quota few -o 'jsonpath={.spec.hard}' | grep 3\n" + raiseQuota,
		},
		{name: "removed API", first: applyDefinition, old: []string{configMap, widget}, new: one(configMap), setup: "kubectl delete -f crd.yaml", want: []string{"stored-api-removed"}},
		{name: "stuck upgrade", old: one(configMap), new: one(configMap), setup: rewriteRecord("pending-upgrade", 2), want: []string{"release-state"}},
		{name: "stuck install", old: one(configMap), new: one(configMap), setup: rewriteRecord("pending-install", 1), want: []string{"release-state"}},
		{name: "stuck uninstall", old: one(configMap), new: one(configMap), setup: rewriteRecord("uninstalling", 1), want: []string{"release-state"}},
		{name: "replace on a server-side release", onlyHelm: 4, old: one(configMap), new: one(configMap), flags: []string{"--force-replace"}, want: []string{"release-state"}},
		{name: "too large", new: one(configMap), setup: "head -c 800000 /dev/urandom > new/blob", want: []string{"release-too-large"}, byHand: "echo blob > new/.helmignore"},
		{
			name: "crds on an upgrade", old: one(configMap), new: []string{configMap, widget}, want: []string{"crd-order", "crd-not-upgraded", "crd-not-upgraded"},
			files:  map[string]string{"new/crds/a.yaml": definition, "new/crds/b.yaml": edit(definition, "idget", "hatsit")},
			byHand: "kubectl wait --for condition=established -f crd.yaml",
		},
		{name: "twice on an install", onlyHelm: 3, new: []string{configMap, configMap}, want: []string{"duplicate"}, byHand: "sed -i 1d new/templates/all.yaml"},
	}
}

func warningCases() []findingCase {
	one := func(document string) []string { return []string{document} }
	secret := `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {a: one, b: two}}`
	twoPorts := edit(service, "port: 80}", "port: 80}, {name: b, port: 80, protocol: UDP}")
	return []findingCase{
		{name: "a claim goes", old: []string{configMap, claim}, new: one(configMap), want: []string{"data-loss"}, after: `[ -z "$(kubectl get pvc data -o 'jsonpath={.metadata.deletionTimestamp}')" ]`},
		{
			name: "a CRD with objects goes", old: []string{configMap, definition}, new: one(configMap), want: []string{"data-loss"}, files: map[string]string{"w.yaml": widget},
			setup: "kubectl wait --for condition=established -f crd.yaml; kubectl create -f w.yaml", after: "kubectl get -f w.yaml",
		},
		{name: "kept", old: []string{configMap, extraMap}, new: one(configMap), setup: "kubectl annotate configmap extra helm.sh/resource-policy=keep", want: []string{"orphan"}, after: "! kubectl get configmap extra"},
		{name: "renamed", old: one(deployment), new: one(edit(deployment, "{name: web}", "{name: site}")), want: []string{"renamed"}, after: "! kubectl get deployment web"},
		{
			name: "adopted by another", old: []string{configMap, extraMap}, new: one(configMap), want: []string{"owned-elsewhere"},
			setup: "kubectl annotate configmap extra meta.helm.sh/release-name=other --overwrite", after: "kubectl get configmap extra",
		},
		{name: "stringData loses a key", onlyHelm: 3, old: one(secret), new: one(edit(secret, ", b: two", "")), want: []string{"not-applied"}, after: "! kubectl get secret login -o json | grep '\"b\"'"},
		{name: "two ports of one number", onlyHelm: 3, old: one(service), new: one(twoPorts), want: []string{"not-applied"}, after: "kubectl get service web | grep 80/TCP,80/UDP"},
		{
			name: "a custom resource has drifted", onlyHelm: 3, old: one(gadget), new: one(gadget), want: []string{"not-applied"},
			setup: `kubectl patch gadget g --type merge -p '{"spec":{"colour":"red"}}'`, after: "kubectl get gadget g -o yaml | grep 'colour: blue'",
		},
		{name: "unknown field", onlyHelm: 3, new: one(edit(service, "spec: {", "spec: {made: up, ")), want: []string{"not-applied"}},
		{name: "twice on an upgrade", old: one(configMap), new: []string{configMap, edit(configMap, "blue", "red")}, want: []string{"duplicate"}, after: "kubectl get configmap config -o yaml | grep red"},
		{name: "random", old: one(configMap), new: one(edit(configMap, "blue", "x{{ randAlpha 9 }}")), want: []string{"unstable-render"}},
		{name: "clock", old: one(configMap), new: one(edit(configMap, "blue", "x{{ now | unixEpoch }}")), want: []string{"unstable-render"}},
		{
			name: "one set drops the rest", old: one(configMap), new: one(configMap), install: []string{"--set", "a.b=1"}, flags: []string{"--set", "c=1"},
			want: []string{"values-dropped"}, after: "helm get values r | grep 'b: 1'",
			files: map[string]string{"old/values.yaml": "{a: {}, c: 0}", "new/values.yaml": "{a: {}, c: 0}"},
		},
		{
			name: "a key has moved", old: one(configMap), new: one(configMap), install: []string{"--set", "image.tag=2,free.x=1"}, want: []string{"value-obsolete"},
			files: map[string]string{"old/values.yaml": "{image: {tag: 1}, free: {x: 0}}", "new/values.yaml": "{image: {version: 1}, free: {}}"},
		},
	}
}

// harmlessCases are those that a dry-run refuses, or that look like a finding, and that Helm takes.
func harmlessCases() []findingCase {
	one := func(document string) []string { return []string{document} }
	hook := edit(deployment, "{name: web}", "{name: web, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}}")
	return []findingCase{
		{
			name: "its namespace comes with it", old: one(configMap), note: plan.NotChecked,
			new: []string{configMap, `{apiVersion: v1, kind: Namespace, metadata: {name: @NS@-b}}`, edit(extraMap, "extra}", "extra, namespace: @NS@-b}")},
		},
		{
			name: "its role comes with it", note: plan.NotChecked, flags: []string{"--kube-as-user", "@NS@"},
			setup: "kubectl create role team --verb '*' --resource pods,secrets,resourcequotas; kubectl create role rbac --verb get,create,patch --resource roles,rolebindings\n" +
				"kubectl create rolebinding team --role team --user $NS; kubectl create rolebinding rbac --role rbac --user $NS",
			new: []string{
				`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: pods}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`,
				`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: pods}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: pods}}`,
			},
		},
		{
			name: "its priority class comes with it", note: plan.NotChecked, byHand: "sed -i '/^---/,$d' new/templates/all.yaml; helm install r new; cp all.yaml new/templates/; sleep 1",
			setup: "cp new/templates/all.yaml .",
			new: []string{
				`{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: @NS@}, value: 1}`,
				`{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {priorityClassName: @NS@, containers: [{name: c, image: c}]}}`,
			},
		},
		{name: "a hook is deleted first", old: one(hook), new: one(edit(hook, "app: web", "app: site"))},
		{name: "an empty CRD goes", old: []string{configMap, definition}, new: one(configMap), setup: "kubectl wait --for condition=established -f crd.yaml"},
		{name: "one goes and another comes", old: one(configMap), new: one(extraMap)},
		{name: "new image", old: one(deployment), new: one(edit(deployment, "web:1", "web:2")), note: plan.Restarts},
		{name: "sorted keys", old: one(configMap), new: one(edit(configMap, "blue", `x{{ keys (dict "a" 1 "b" 2) | sortAlpha | join "" }}`))},
		{name: "a large record that fits", new: one(configMap), setup: "head -c 700000 /dev/urandom > new/blob"},
	}
}
