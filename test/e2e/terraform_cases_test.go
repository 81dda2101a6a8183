package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
)

// terraformChart shows each value with its Go type, what a template can tell of the operation, and what lookup finds.
const terraformChart = `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-values}
data: {typed: {{ printf "%#v" (omit .Values "token" "hidden") | quote }}, token: {{ .Values.token | quote }}, hidden: {{ .Values.hidden | quote }}, edit: "EDIT"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-facts}
data:
  operation: "{{ .Release.IsInstall }} {{ .Release.Revision }} {{ .Chart.Version }}"
  helm: {{ .Capabilities.HelmVersion.Version }}
  born: {{ dig "data" "born" (print .Values.big) (lookup "v1" "ConfigMap" .Release.Namespace (print .Release.Name "-facts")) | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  selector: {matchLabels: {app: {{ .Values.app }}}}
  template: {metadata: {labels: {app: {{ .Values.app }}}}, spec: {containers: [{name: web, image: "web:1"}]}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: hook, annotations: {helm.sh/hook: "pre-install,pre-upgrade,pre-delete", helm.sh/hook-delete-policy: hook-succeeded}}
{{- if .Values.claim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: {{ .Release.Name }}-data, annotations: {KEEP}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
{{- end }}
{{- if .Values.fixed }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: fixed, annotations: {KEEP}}
{{- end }}
`

// canary starts each value that the configuration marks as sensitive or write-only.
const canary = "zqcanary"

// terraformCase is a module with one helm_release, as it is applied first and as it is then planned.
type terraformCase struct {
	seed, provider int
	random         *rand.Rand
	namespace      string
	// story is what happens to the release.
	story string
	// before and after are the resource's arguments, or nil.
	before, after tree
	// instance is the key of count or for_each, as it ends an address.
	instance string
	keeps    bool
	// edited says that the chart's template changes, and raised that its version does.
	edited, raised bool
	// late says that a value is known only after the apply.
	late bool
}

func (c *terraformCase) chance(oneIn int) bool { return c.random.IntN(oneIn) == 0 }

func (c *terraformCase) oneOf(texts ...string) string { return texts[c.random.IntN(len(texts))] }

func (c *terraformCase) module() string { return fmt.Sprint("case", c.seed) }

func (c *terraformCase) leavesState() bool { return c.story == "forgotten" || c.story == "import" }

func (c *terraformCase) address() string {
	return "module." + c.module() + ".helm_release.web" + c.instance
}

func newTerraformCase(seed, provider int, namespace string) *terraformCase {
	c := &terraformCase{seed: seed, provider: provider, random: rand.New(rand.NewPCG(uint64(seed), 32)), namespace: fmt.Sprint(namespace, "-", seed)}
	c.story = c.oneOf("create", "create", "update", "update", "update", "update", "keep", "keep", "replace", "replace", "rename", "rename", "destroy", "forgotten", "import", "moved")
	c.instance, c.keeps = c.oneOf("", "", "[0]", `["a.b"]`), c.chance(3)
	c.edited, c.before, c.after = c.chance(2), c.arguments(1), c.arguments(2)
	c.raised = c.edited && c.chance(3)
	switch c.story {
	case "create":
		c.before = nil
	case "destroy":
		c.after = nil
	case "keep":
		c.after = maps.Clone(c.before)
	case "rename":
		if c.after["name"] = c.oneOf("web", "other", "other"); c.after["name"] == "web" {
			c.after["namespace"] = c.namespace + "-b"
		}
	case "forgotten":
		c.after["upgrade_install"] = c.chance(2)
	}
	// A secret that the state has lost, and that the configuration no longer has, is marked nowhere.
	for _, name := range []string{"set_sensitive", "set_wo", "set_wo_revision"} {
		if c.leavesState() && c.after[name] == nil {
			delete(c.before, name)
		}
	}
	if replaces := c.story == "replace" || c.story == "rename"; replaces && c.chance(3) {
		c.after["lifecycle"], c.after["upgrade_install"] = tree{"create_before_destroy": true}, c.chance(3)
	}
	if c.late = c.after != nil && c.story != "keep" && c.chance(6); c.late {
		sets, _ := c.after["set"].([]tree)
		c.after["set"] = append(sets, tree{"name": "late", "value": "${terraform_data.late.output}"})
	}
	return c
}

// arguments draws values whose keys overlap, so that their order and their types count.
func (c *terraformCase) arguments(generation int) tree {
	arguments := tree{"name": "web", "namespace": c.namespace, "chart": "${path.module}/chart", "wait": false, "create_namespace": !c.chance(8) || generation == 1}
	for _, name := range []string{"reuse_values", "reset_values", "force_update", "disable_webhooks"} {
		arguments[name] = c.chance(7)
	}
	arguments["max_history"] = c.random.IntN(3)
	if c.chance(8) {
		return arguments
	}
	documents := []string{fmt.Sprintf("claim: %t\nfixed: %t\napp: %s\n", !c.chance(3), c.chance(2), c.oneOf("a", "a", "a", "a", "b"))}
	for range c.random.IntN(3) {
		documents = append(documents, c.oneOf("", "big: 20000000", "a: {b: 1, c: [x, y]}", "a: {c: [z], d: yes}\r\n", "e: null", "# none", "e: 1\n---\ne: 2", "list: [p, q, r]"))
	}
	secret := func(kind string) string { return fmt.Sprintf("%s%s%d-%d.", canary, kind, generation, c.seed) }
	if c.chance(4) && (generation == 2 || !c.leavesState()) {
		documents = append(documents, `${sensitive("token: `+secret("document")+`")}`)
	}
	var sets []tree
	for range c.random.IntN(5) {
		set := tree{"name": c.oneOf("big", "big", "a.b", "e", `f\.g`, "list[1]"), "value": c.oneOf("30000000", "007", "true", "null", "1.5", `x\,y`, "{u,v}", "word")}
		if set["type"] = c.oneOf("auto", "auto", "string"); c.provider == 3 && c.chance(6) {
			set = tree{"name": c.oneOf("e", "h.i"), "value": c.oneOf("[1, two]", "40000000", "{j: k}"), "type": "literal"}
		}
		sets = append(sets, set)
	}
	arguments["values"], arguments["set"] = documents, sets
	if c.chance(3) {
		arguments["set_list"] = []tree{{"name": c.oneOf("list", "e"), "value": []string{"1", c.oneOf("", "true"), "w"}}}
	}
	if c.chance(2) {
		arguments["set_sensitive"] = []tree{{"name": "token", "value": secret(`\,set`)}}
	}
	if c.provider == 3 && c.chance(4) {
		arguments["set_wo_revision"] = 1 + c.random.IntN(generation)
		arguments["set_wo"] = []tree{{"name": "hidden", "value": secret("wo")}}
	}
	if len(sets) == 0 {
		delete(arguments, "set")
	}
	return arguments
}

// files returns those of the module, at first or at last.
func (c *terraformCase) files(isLast bool) map[string]string {
	arguments, name, edit, version, keep := maps.Clone(c.before), "web", "1", "1.0.0", ""
	configuration, resources := tree{"terraform": helmProviderSource()}, tree{}
	if isLast {
		arguments = maps.Clone(c.after)
	}
	if isLast && c.edited {
		edit = "2"
	}
	if isLast && c.raised {
		version = "1.1.0"
	}
	if c.keeps {
		keep = "helm.sh/resource-policy: keep"
	}
	if isLast && c.late {
		resources["terraform_data"] = tree{"late": tree{"input": "arrived"}}
	}
	if c.story == "moved" && isLast {
		configuration["moved"] = tree{"from": "helm_release.old", "to": "helm_release.web"}
	} else if c.story == "moved" {
		name = "old"
	}
	if arguments != nil {
		maps.Copy(arguments, map[string]tree{"[0]": {"count": 1}, `["a.b"]`: {"for_each": tree{"a.b": 1}}}[c.instance])
		resources["helm_release"] = tree{name: arguments}
	}
	if len(resources) > 0 {
		configuration["resource"] = resources
	}
	return map[string]string{
		"main.tf.json":             asJSON(configuration),
		"chart/Chart.yaml":         "{apiVersion: v2, name: app, version: " + version + "}",
		"chart/values.yaml":        "{app: a, e: default, a: {b: 0}, token: none, hidden: none}",
		"chart/templates/all.yaml": strings.NewReplacer("EDIT", edit, "KEEP", keep).Replace(terraformChart),
	}
}

func helmProviderSource() tree {
	return tree{"required_providers": tree{"helm": tree{"source": "registry.terraform.io/hashicorp/helm"}}}
}
