package gitops

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestGeneratedFlux(t *testing.T) { hold(t, flux{}, generated(t, fluxCase)) }

// fluxCase draws a repository that deploys, perhaps an edit by hand, and a commit of up to three edits.
func fluxCase(seed uint64) map[string]string {
	f := newFleet(dice{rand.New(rand.NewPCG(seed, 0))})
	files, before := map[string]string{}, f.files()
	for name, text := range before {
		files["before/"+name] = text
	}
	if f.oneIn(4) {
		files["live.sh"] = f.editByHand() + "\n"
	}
	for range 1 + f.IntN(3) {
		pick(f.dice, f.edits()...)()
	}
	after := f.files()
	for name, text := range after {
		if before[name] != text {
			files["after/"+name] = text
		}
	}
	for name := range before {
		if after[name] == "" {
			files["after/"+name+".gone"] = ""
		}
	}
	// Only the cluster knows what is not there, and what an account may do.
	if f.needsCluster {
		files["ways"] = "cluster\n"
	}
	return files
}

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// fields are those of a YAML map in flow style.
type fields map[string]string

func (f fields) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if f[name] != "" {
			pairs = append(pairs, name+": "+f[name])
		}
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

// flip sets a field, or takes it out if it has that value.
func (f fields) flip(name, value string) {
	if f[name] == value {
		value = ""
	}
	f[name] = value
}

// fleet is a repository: two Kustomizations, the plain objects of their folders, and a HelmRelease with its chart.
type fleet struct {
	dice
	kustomizations map[string]fields
	objects        []*plainObject
	release        *plainObject
	spec, values   fields
	chart          struct {
		version, crdField int
		extra             string
	}
	needsCluster bool
}

// plainObject is in no folder if it is not in the repository. Each variant is another text of it.
type plainObject struct {
	kind, name, folder, mark string
	variant                  int
}

const ownSource = "{kind: GitRepository, name: flux-system}"

func newFleet(d dice) *fleet {
	f := &fleet{dice: d, kustomizations: map[string]fields{}, values: fields{"claim": pick(d, "true", "")}}
	for _, name := range []string{"apps", "infra"} {
		f.kustomizations[name] = fields{
			"interval": "1h", "sourceRef": ownSource, "path": "./" + name, "prune": pick(d, "true", "true", "true", "false"), "force": pick(d, "true", "", ""),
			"postBuild": pick(d, "{substitute: {colour: red}}", ""), "targetNamespace": pick(d, "'@NAME@'", "", ""),
		}
	}
	if waits := pick(d, "apps", "infra", "", "", ""); waits != "" {
		f.kustomizations[waits]["dependsOn"] = "[{name: " + pick(d, "flux-system", map[string]string{"apps": "infra", "infra": "apps"}[waits]) + "}]"
	}
	for _, kind := range []string{"ConfigMap", "PersistentVolumeClaim", "Deployment", "Job", "Service", "Secret", "CustomResourceDefinition"} {
		f.objects = append(f.objects, &plainObject{kind: kind, name: "plain", folder: pick(d, "apps", "apps", "infra", "")})
	}
	f.objects[1].folder = pick(d, "apps", "infra")
	f.release = &plainObject{kind: "HelmRelease", name: "web", folder: pick(d, "apps", "apps", "infra", "")}
	f.spec = fields{
		"interval": "1h", "timeout": "20s", "releaseName": pick(d, "web", ""), "driftDetection": pick(d, "{mode: enabled}", "", ""),
		"install": pick(d, "{createNamespace: true}", "{createNamespace: true}", "{createNamespace: true, serverSideApply: false}"),
		"upgrade": pick(d, "", "", "{crds: CreateReplace}", "{remediation: {retries: 1, strategy: uninstall}}"),
		"chart":   f.chartSpec(pick(d, "ChartVersion", "ChartVersion", "ChartVersion", "Revision")),
	}
	f.chart.crdField = d.IntN(2)
	return f
}

func (f *fleet) chartSpec(strategy string) string {
	return "{spec: {chart: ./chart, reconcileStrategy: " + strategy + ", sourceRef: " + ownSource + "}}"
}

func (f *fleet) edits() []func() {
	name := pick(f.dice, slices.Sorted(maps.Keys(f.kustomizations))...)
	k, o, claim := f.kustomizations[name], pick(f.dice, f.objects...), f.objects[1]
	move := func(o *plainObject) func() { return func() { o.folder = pick(f.dice, "apps", "infra", "other", "") } }
	vary := func(o *plainObject) func() { return func() { o.variant = 1 + f.IntN(3) } }
	prune := func() { k["prune"] = map[string]string{"true": "false", "false": "true"}[k["prune"]] }
	return []func(){
		move(o), move(claim), move(f.release), vary(o), vary(o), vary(claim), prune,
		func() { prune(); move(pick(f.dice, claim, f.release))() },
		func() { k.flip("force", "true"); vary(o)() },
		func() { k.flip("suspend", "true"); vary(o)() },
		func() { k["path"] = "./other"; pick(f.dice, claim, f.release, o).folder = "other" },
		func() { k["postBuild"] = pick(f.dice, "{substitute: {colour: blue}}", "{substitute: {other: x}}", "") },
		func() { k.flip("targetNamespace", "'@NAME@-b'") },
		func() { k["deletionPolicy"] = pick(f.dice, "Orphan", "Delete", "Never") },
		func() {
			if len(f.kustomizations) > 1 {
				delete(f.kustomizations, name)
			}
		},
		func() { delete(f.kustomizations, name); f.kustomizations[name+"2"] = k },
		func() {
			o.mark = pick(f.dice, "prune: disabled", "reconcile: disabled", "ssa: IfNotPresent", "force: enabled")
			vary(o)()
		},
		func() { f.values["replicas"] = "2" },
		func() { f.values["colour"] = "green" },
		func() { f.values["selector"] = "other" },
		func() { f.values.flip("claim", "true") },
		func() { f.chart.extra = pick(f.dice, extraTemplates()...); f.chart.version += f.IntN(2) },
		func() { f.chart.crdField++; f.chart.version += f.IntN(2) },
		func() { f.release.name = "shop" },
		func() { f.spec.flip(pick(f.dice, "releaseName", "targetNamespace", "storageNamespace"), "'@NAME@-b'") },
		func() { f.spec.flip("suspend", "true"); f.values["replicas"] = "3" },
		func() { f.spec["interval"] = pick(f.dice, "2h", "1d") },
		func() { f.spec["commonMetadata"] = "{labels: {team: shop}}" },
		func() { f.spec["chart"] = f.chartSpec(pick(f.dice, "ChartVersion", "Revision")) },
		func() {
			f.needsCluster = true
			maps.Copy(f.spec, pick(f.dice, fields{"serviceAccountName": "nobody"}, fields{"dependsOn": "[{name: none}]"},
				fields{"valuesFrom": "[{kind: ConfigMap, name: none}]"}, fields{"valuesFrom": "[{kind: ConfigMap, name: none, optional: true}]"}))
		},
	}
}

// editByHand returns a command, which does nothing if the case lacks its object.
func (f *fleet) editByHand() string {
	const suspend = ` --type merge -p '{"spec": {"suspend": true}}'`
	manager := pick(f.dice, "", " --field-manager=console")
	return "kubectl -n @NAME@ " + pick(f.dice,
		"scale deployment --all --replicas=4",
		`patch configmap plain -p '{"data": {"colour": "pink", "more": "x"}}'`+manager,
		`patch configmap web -p '{"data": {"colour": "pink"}}'`+manager,
		"delete configmap "+pick(f.dice, "plain", "web"),
		"patch helmrelease web"+suspend+manager,
		"patch kustomization "+pick(f.dice, "apps", "infra")+suspend+manager,
		"patch gitrepository flux-system --field-manager=flux"+suspend,
		"annotate "+pick(f.dice, "pvc plain", "configmap plain", "helmrelease web")+" kustomize.toolkit.fluxcd.io/"+pick(f.dice, "reconcile", "prune")+"=disabled --field-manager=console",
		"label pvc plain kustomize.toolkit.fluxcd.io/name-",
	) + " || true"
}

func (f *fleet) files() map[string]string {
	files := map[string]string{
		// createNamespace would add this label, which no plan shows.
		"clusters/prod/namespace.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: '@NAME@-b', labels: {name: '@NAME@-b'}}}\n",
		"chart/Chart.yaml":             fmt.Sprintf("{apiVersion: v2, name: web, version: 1.%d.0}\n", f.chart.version),
		"chart/values.yaml":            "{replicas: 1, selector: web, colour: red, claim: false}\n",
		"chart/templates/all.yaml":     webTemplates,
	}
	if f.chart.extra != "" {
		files["chart/templates/extra.yaml"] = f.chart.extra
	}
	if f.chart.crdField > 0 {
		files["chart/crds/crd.yaml"] = definitionOf("Widget", f.chart.crdField, "") + "\n"
	}
	for name, spec := range f.kustomizations {
		files["clusters/prod/"+name+".yaml"] = fmt.Sprintf(
			"{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: %s, namespace: '@NAME@'}, spec: %s}\n", name, spec)
	}
	for _, folder := range []string{"apps", "infra", "other"} {
		files[folder+"/anchor.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + folder + ", namespace: '@NAME@'}}\n"
	}
	for _, o := range append(slices.Clone(f.objects), f.release) {
		if o.folder != "" {
			files[o.folder+"/"+strings.ToLower(o.kind)+".yaml"] = f.textOf(o) + "\n"
		}
	}
	return files
}
