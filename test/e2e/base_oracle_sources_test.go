package e2e

import (
	"fmt"
	"strings"
)

// building returns the commands that build the dependencies in these folders.
func building(dirs []string) (commands string) {
	for _, dir := range dirs {
		commands += "helm dependency build " + dir + " >&2; "
	}
	return commands
}

// mayBuildFirst has some jobs build the dependencies of a dependency before all else, as no deployer does that. It
// returns what is left to the deployer.
func (f *fleet) mayBuildFirst(dirs []string) []string {
	if len(dirs) < 2 {
		return dirs
	}
	if !f.chance(3) {
		f.write(".gitignore", "*.tgz\nChart.lock\n")
		f.firstSteps += building(dirs)
	}
	return dirs[1:]
}

const kustomizeBuild = "command kubectl kustomize --load-restrictor LoadRestrictionsNone "

func (f *fleet) asList() {
	list := "releases:\n"
	f.input("values/common.yaml", "common: old\ncovered: old")
	for _, name := range []string{"one", "two"} {
		chart, builds := f.anyChart(name, 2)
		builds = f.mayBuildFirst(builds)
		values := "values/" + name + ".yaml"
		f.input(values, f.oneOf("own: old", "covered: old", "default: old"))
		f.input("texts/"+name+".txt", "old")
		setFile := "--set-file=text=texts/" + name + ".txt"
		list += fmt.Sprintf("  - {name: %s, namespace: shop, chart: ./%s, values: [values/common.yaml, %s], set: [word=%[1]s-old], args: [%[4]s]}\n",
			name, chart, values, setFile)
		f.mayEdit("sed -i.bak s/%s-old/new/ releases.yaml; rm *.bak", name)
		f.renders = append(f.renders, building(builds)+fmt.Sprintf(
			`helm template %s %s -f values/common.yaml -f %s %s --set "$(grep 'name: %[1]s' releases.yaml | grep -o 'word=[a-z-]*')"`, name, chart, values, setFile))
	}
	f.write("releases.yaml", list)
	f.mayEdit("echo '# a remark' >> releases.yaml")
	f.arguments = []string{"releases.yaml"}
}

func (f *fleet) asHelmfile() {
	f.input("environment.yaml", "shared: old")
	f.input("texts/environment.txt", "old")
	environments := "environments: {default: {values: [environment.yaml, {referred: 'ref+file://texts/environment.txt'}]}}\n---\n"
	twoFiles, root := f.chance(3), environments+"releases:\n"
	if twoFiles {
		root = "helmfiles: [one.yaml.gotmpl, two.yaml.gotmpl]\n"
	}
	for _, name := range []string{"one", "two"} {
		chart, builds := f.anyChart(name, 2)
		f.mayBuildFirst(builds)
		release := fmt.Sprintf("  - {name: %s, namespace: shop, chart: ./%s, values: [%s, %s]}\n", name, chart, f.helmfileValues(name+"1"), f.helmfileValues(name+"2"))
		if twoFiles {
			f.write(name+".yaml.gotmpl", environments+"releases:\n"+release)
		} else {
			root += release
		}
	}
	f.write("helmfile.yaml.gotmpl", root)
	f.mayEdit("echo '# a remark' >> helmfile.yaml.gotmpl")
	f.renders, f.arguments = append(f.renders, "helmfile --quiet template"), []string{"--helmfile", "helmfile.yaml.gotmpl"}
}

// helmfileValues returns an entry of a release's values that sets this key from a file of its own, or from the environment.
func (f *fleet) helmfileValues(key string) string {
	file := "texts/" + key + ".txt"
	f.input(file, "text: old")
	f.user = f.with("REFERENCE_" + key + "=ref+file://" + f.oneOf("", f.job+"/") + file)
	names := strings.NewReplacer("KEY", key, "FILE", file, "JOB", f.job)
	switch f.random.IntN(4) {
	case 0:
		return names.Replace(f.oneOf(
			`{KEY: "ref+file://FILE"}`, `{KEY: {{ readFile "FILE" | quote }} }`, `{KEY: {{ .Values.shared }} }`, `{KEY: "{{ env "REFERENCE_KEY" }}"}`,
			`FILE`, `JOB/FILE`, `{{ requiredEnv "CI_PROJECT_DIR" }}/FILE`, `{volatile: "{{ now }}"}`))
	case 1:
		f.input("values/"+key+".yaml", names.Replace("own-KEY: old\n"+f.oneOf("", "KEY: ref+file://FILE", "KEY: ref+file://FILE#/text", "KEY: ref+echo://old")))
		return "values/" + key + ".yaml"
	}
	f.input("values/"+key+".yaml.gotmpl", names.Replace("own-KEY: old\nKEY: "+f.oneOf(
		`{{ readFile "../FILE" | quote }}`, "{{ list `}}` (readFile \"../FILE\") | last | quote }}", `{{ readFile "JOB/FILE" | quote }}`,
		`{{ print "ref" "+file://FILE" }}`, `{{ env "REFERENCE_KEY" }}`, `{{ .Environment.Values.shared }}`, `{{ .Values.referred | quote }}`,
		`{{ exec "cat" (list "../FILE") | quote }}`, `{{ tpl (readFile "../FILE") . | quote }}`, `{{ env "CI_PROJECT_DIR" }}`,
	)+f.oneOf("", "", "\nvolatile: {{ now | quote }}", "\nvolatile: at-{{ now | unixEpoch }}", "\nvolatile: {{ randAlphaNum 12 | quote }}")))
	return "values/" + key + ".yaml.gotmpl"
}

func (f *fleet) asFlux() {
	const source = "sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}"
	overlay := f.kustomization("plain")
	f.write("cluster/plain.yaml", fmt.Sprintf(`{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: plain, namespace: flux-system},
  spec: {interval: 1m, path: ./%s, prune: true, %s}}
`, overlay, source))
	// Flux builds the dependencies of the release's own chart only.
	chart, builds := f.anyChart("one", 1)
	f.input("values/one.yaml", "own: old")
	f.write("cluster/one.yaml", fmt.Sprintf(`{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: one, namespace: shop},
  spec: {interval: 1m, chart: {spec: {chart: ./%s, reconcileStrategy: Revision, valuesFiles: [%[1]s/values.yaml, values/one.yaml], %s}}}}
`, chart, source))
	f.write("cluster/source.yaml", `{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: flux-system, namespace: flux-system},
  spec: {interval: 1m, url: "`+fleetURL+`", recurseSubmodules: true, ref: {branch: main}}}
`)
	f.mayEdit("echo '# a remark' >> cluster/one.yaml")
	f.mayEdit("echo %s > .sourceignore", f.oneOf("unused.yaml", "map.yaml", "README.md", "/charts/one/files/"))
	f.renders = []string{
		// A .sourceignore has the format of a .gitignore.
		"git ls-files -z --cached --ignored --exclude-per-directory=.sourceignore | xargs -0 rm -f",
		kustomizeBuild + overlay, building(builds) + "helm template one " + chart + " -f values/one.yaml",
	}
	f.arguments = []string{"--flux", "cluster"}
}

// fleetURL is never asked, as it means the checkout.
const fleetURL = "https://127.0.0.1:1/fleet"

func (f *fleet) asArgoCD() {
	application := func(name, source string) {
		f.write("apps/"+name+".yaml", fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s, namespace: argocd},
  spec: {project: default, destination: {name: in-cluster, namespace: shop}, syncPolicy: {automated: {prune: true}}, source: {repoURL: "%s", %s}}}
`, name, fleetURL, source))
	}
	overlay := f.kustomization("plain")
	application("plain", "path: "+overlay)
	// Argo CD builds the dependencies of the Application's own chart only.
	chart, builds := f.anyChart("one", 1)
	f.input("values/one.yaml", "own: old")
	f.input("texts/one.txt", "old")
	application("one", "path: "+chart+", helm: {valueFiles: [../../values/one.yaml], fileParameters: [{name: text, path: ../../texts/one.txt}]}")
	f.input("raw/map.yaml", namedMap("raw", "raw: old"))
	application("raw", "path: raw")
	f.mayEdit("echo '# a remark' >> apps/one.yaml")
	f.renders = []string{
		kustomizeBuild + overlay, building(builds) + "helm template one " + chart + " -f values/one.yaml --set-file text=texts/one.txt", "cat raw/*.yaml",
	}
	f.arguments = []string{"--argocd", "apps", "--source", fleetURL + "=."}
}
