package gitops

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGeneratedArgoCD(t *testing.T) { hold(t, argocd{}, generated(t, generateArgoCD)) }

func TestArgoCDCasesRepeat(t *testing.T) {
	for seed := range uint64(50) {
		assert.Equal(t, generateArgoCD(seed), generateArgoCD(seed))
	}
}

// argoCase is a repository with one Application, whose first sync succeeds.
type argoCase struct {
	*rand.Rand
	// tool is "directory", "kustomize" or "helm". parent is "", "Application" or "ApplicationSet".
	tool, parent                   string
	prunes, parentPrunes, cascades bool
	options                        []string
	ignore                         string
	objects                        []argoObject
	// version goes into an Application's parameters. isListed is false once the Application has left its parent.
	version  int
	isListed bool
	byHand   []string
}

func generateArgoCD(seed uint64) map[string]string {
	c := &argoCase{Rand: rand.New(rand.NewPCG(seed, 1)), version: 1, isListed: true} //nolint:gosec // A seed must repeat its case.
	c.tool, c.parent = c.oneOf("directory", "kustomize", "helm"), c.oneOf("", "", "", "Application", "Application", "ApplicationSet")
	c.prunes, c.parentPrunes, c.cascades = c.IntN(4) > 0, c.IntN(2) > 0, c.IntN(3) > 0
	c.options = strings.Fields("CreateNamespace=true " + c.oneOf("", "", "", "ServerSideApply=true", "ServerSideApply=true", "Replace=true") + " " +
		c.oneOf("", "", "", "ApplyOutOfSyncOnly=true", "PruneLast=true"))
	if c.IntN(3) == 0 {
		c.ignore = "{group: apps, kind: Deployment, " + c.oneOf(
			"jsonPointers: [/spec/replicas]", "managedFieldsManagers: [scaler]", `jqPathExpressions: ['.spec.template.spec.containers[] | select(.name == "main") | .image']`) + "}"
		c.ignore += c.oneOf("", ", {kind: ConfigMap, jsonPointers: [/data/version]}", ", {kind: Secret, jsonPointers: [/data]}")
		c.options = append(c.options, strings.Fields(c.oneOf("", "RespectIgnoreDifferences=true"))...)
	}
	c.objects = []argoObject{{kind: "ConfigMap", name: "settings", version: 1}, c.newObject("Deployment")}
	for range 1 + c.IntN(3) {
		c.objects = append(c.objects, c.newObject(""))
	}
	for i, o := range c.objects {
		// The two do not go together, which only the commit is to find out.
		if o.option == "Force=true" && slices.Contains(c.options, "ServerSideApply=true") {
			c.objects[i].option = ""
		}
	}
	files, before := map[string]string{}, c.files()
	if c.IntN(4) == 0 {
		c.editByHand()
		files["live.sh"] = strings.Join(c.byHand, "\n") + "\n"
	}
	for range 1 + c.IntN(3) {
		c.edit()
	}
	after := c.files()
	for path, text := range before {
		if files["before/"+path] = text; after[path] == "" {
			files["after/"+path+".gone"] = ""
		}
	}
	for path, text := range after {
		files["after/"+path] = text
	}
	return files
}

func (c *argoCase) oneOf(choices ...string) string { return choices[c.IntN(len(choices))] }

func (c *argoCase) newObject(kind string) argoObject {
	if kind == "" {
		kind = c.oneOf("ConfigMap", "ConfigMap", "Secret", "Service", "StatefulSet", "PersistentVolumeClaim", "PersistentVolumeClaim", "Job", "Job")
	}
	o := argoObject{kind: kind, name: fmt.Sprintf("%s-%d", strings.ToLower(kind[:3]), c.IntN(1e4)), version: 1, hasExtra: c.IntN(2) == 0}
	o.wave = []int{0, 0, 0, 0, 0, 0, -1, 1}[c.IntN(8)]
	o.isRandom = kind == "Secret" && c.tool == "helm" && c.IntN(2) == 0
	o.option = c.oneOf("", "", "", "", "", "Prune=false", "Delete=false", "Force=true", "ServerSideApply=true", "Replace=true")
	if (kind == "Job" || kind == "PersistentVolumeClaim") && c.IntN(4) == 0 {
		o.option = "Force=true,Replace=true"
	}
	if kind != "Deployment" && kind != "StatefulSet" && c.IntN(4) == 0 {
		c.makeHook(&o)
	}
	return o
}

func (c *argoCase) makeHook(o *argoObject) {
	o.hook = c.oneOf("argocd.argoproj.io/hook: PreSync", "argocd.argoproj.io/hook: Sync", "argocd.argoproj.io/hook: PostSync", "helm.sh/hook: pre-upgrade") +
		c.oneOf("", "", ", argocd.argoproj.io/hook-delete-policy: HookSucceeded", ", argocd.argoproj.io/hook-delete-policy: 'BeforeHookCreation,HookSucceeded'")
}

func (c *argoCase) editByHand() {
	const kubectl = "kubectl --namespace @NAME@ "
	c.byHand = append(c.byHand, kubectl+c.oneOf(
		`patch deployment `+c.objects[1].name+` --field-manager scaler --patch '{"spec": {"replicas": 4}}'`,
		`patch deployment `+c.objects[1].name+` --field-manager scaler --patch '{"spec": {"replicas": 4}}'`,
		`set image deployment/`+c.objects[1].name+` main=example.com/other:9`,
		`set env deployment/`+c.objects[1].name+` BY_HAND=yes`,
		`patch configmap settings --patch '{"data": {"version": "9"}}'`,
		`label configmap settings by=hand`,
		`delete configmap settings`))
}

// edit makes one change of the commit.
func (c *argoCase) edit() {
	at := c.IntN(len(c.objects))
	switch o := &c.objects[at]; c.IntN(16) {
	case 0, 1, 2:
		o.version++
	case 3:
		c.objects[0].version++
	case 4:
		o.hasExtra = !o.hasExtra
	case 5:
		o.frozen++
	case 6, 7, 8:
		if at > 0 {
			c.objects = slices.Delete(c.objects, at, at+1)
		}
	case 9, 10:
		c.objects = append(c.objects, c.newObject(""))
	case 11:
		if o.hook != "" {
			o.hook = ""
		} else if at > 0 && o.kind != "Deployment" && o.kind != "StatefulSet" {
			c.makeHook(o)
		}
	case 12:
		o.option = c.oneOf("", "Prune=false", "Force=true", "ServerSideApply=true", "Replace=true")
	case 13:
		o.replicas++
	case 14:
		c.version++
	case 15:
		c.isListed = c.parent == ""
	}
}

func (c *argoCase) files() map[string]string {
	files := c.sourceFiles()
	application := "apiVersion: argoproj.io/v1alpha1\nkind: Application\n" + c.application()
	switch c.parent {
	case "":
		files["apps/web.yaml"] = application
	case "Application":
		files["apps/root.yaml"] = fmt.Sprintf(argoRoot, c.parentPrunes)
		if files["children/stays.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: @NAME@}}\n"; c.isListed {
			files["children/web.yaml"] = application
		}
	case "ApplicationSet":
		files["apps/set.yaml"] = fmt.Sprintf(argoSet, !c.cascades, map[bool]string{true: "{name: web}"}[c.isListed]) +
			"    " + strings.ReplaceAll(strings.Replace(c.application(), "@NAME@-web", "'@NAME@-{{name}}'", 1), "\n", "\n    ") + "\n"
	}
	return files
}

const argoRoot = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: @NAME@, namespace: argocd}
spec:
  project: default
  source: {repoURL: 'git://127.0.0.1/@NAME@', path: children}
  destination: {name: in-cluster, namespace: argocd}
  syncPolicy: {automated: {prune: %t}, retry: {}}
`

const argoSet = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: @NAME@, namespace: argocd}
spec:
  syncPolicy: {preserveResourcesOnDeletion: %t}
  generators: [{list: {elements: [%s]}}]
  template:
`

func (c *argoCase) application() string {
	finalizer := ""
	if c.cascades {
		finalizer = "resources-finalizer.argocd.argoproj.io"
	}
	parameters := map[string]string{
		"kustomize": fmt.Sprintf(", kustomize: {commonAnnotations: {example.com/version: v%d}}", c.version),
		"helm":      fmt.Sprintf(", helm: {parameters: [{name: version, value: v%d}]}", c.version),
	}[c.tool]
	// An empty list would keep a parent out of sync for ever, which --base cannot know.
	withoutEmpty := strings.NewReplacer(", finalizers: []", "", "  ignoreDifferences: []\n", "")
	return withoutEmpty.Replace(fmt.Sprintf(`metadata: {name: @NAME@-web, namespace: argocd, finalizers: [%s]}
spec:
  project: default
  source: {repoURL: 'git://127.0.0.1/@NAME@', path: web%s}
  destination: {name: in-cluster, namespace: @NAME@}
  syncPolicy: {automated: {prune: %t}, retry: {}, syncOptions: [%s]}
  ignoreDifferences: [%s]
`, finalizer, parameters, c.prunes, strings.Join(c.options, ", "), c.ignore))
}

func (c *argoCase) sourceFiles() map[string]string {
	manifests := map[string]string{}
	for _, o := range c.objects {
		manifests[o.name+".yaml"] = o.manifest()
	}
	files, folder := map[string]string{}, "web/"
	switch c.tool {
	case "kustomize":
		files["web/kustomization.yaml"] = "resources: [" + strings.Join(slices.Sorted(maps.Keys(manifests)), ", ") + "]\n"
	case "helm":
		files["web/Chart.yaml"], folder = "{apiVersion: v2, name: web, version: 1.0.0}\n", "web/templates/"
		manifests["release.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: release}, data: {of: '{{ .Release.Name }} {{ .Values.version }}'}}\n"
	}
	for name, text := range manifests {
		files[folder+name] = text
	}
	return files
}
