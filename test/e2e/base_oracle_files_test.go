package e2e

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
)

// input writes a file in which an edit may turn the word "old" into "new". Some are links.
func (f *fleet) input(name, text string) {
	if f.chance(5) {
		target := "linked/" + strings.ReplaceAll(name, "/", "-")
		f.write(target+".other", strings.ReplaceAll(text, "old", "other")+"\n")
		relative := f.link(name, target)
		f.mayEdit("ln -sfn %s.other %s", relative, name)
		f.mayEdit("rm %s; cp %s %[1]s", name, target)
		name = target
	}
	f.write(name, text+"\n")
	f.mayEdit("sed -i.bak s/old/new/ %s; rm %[1]s.bak", name)
	remark := "# a remark"
	if strings.Contains(name, "templates") {
		// A comment of YAML would be part of Helm's manifest, and so a change.
		remark = "{{- /* a remark */ -}}"
	}
	f.mayEdit(f.oneOf(
		"echo '"+remark+"' >> %s", "chmod -x %s", "echo '/%s text eol=crlf' >> .gitattributes", "echo '/%s export-ignore' >> .gitattributes",
		"cp %s copy.txt", "sed -i.bak s/old/new/ %s; rm %[1]s.bak",
	), name)
}

// link returns the text of the link.
func (f *fleet) link(name, target string) string {
	relative, _ := filepath.Rel(path.Dir(name), target)
	f.setUp = append(f.setUp, fmt.Sprintf("mkdir -p %s; ln -s %s %s", path.Dir(name), relative, name))
	return relative
}

func namedMap(name, data string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\n  namespace: shop\ndata:\n  %s", name, data)
}

// smallChart prints all of its values, and its files.
func (f *fleet) smallChart(dir, dependencies string) {
	name := path.Base(dir)
	f.write(dir+"/Chart.yaml", fmt.Sprintf("apiVersion: v2\nname: %s\nversion: 1.0.0\ndependencies: [%s]\n", name, dependencies))
	f.write(dir+"/templates/main.yaml", namedMap("{{ .Release.Name }}-"+name, `values: {{ omit .Values "volatile" "global" | toJson | quote }}
  volatile: {{ .Values.volatile | quote }}
  files: {{ (.Files.Glob "files/*").AsSecrets | quote }}
`))
}

// anyChart writes a chart, and returns its folder and those in which dependencies are to be built, in that order.
// fileDependencies says how deep they may be.
func (f *fleet) anyChart(name string, fileDependencies int) (dir string, builds []string) {
	dir = "charts/" + name
	if f.chance(6) {
		return f.submodule(name), nil
	}
	dependency := ""
	if depth := f.random.IntN(fileDependencies + 1); depth > 0 {
		builds = f.library(name+"-lib", depth-1)
		dependency, builds = fileDependency(name+"-lib"), append(builds, dir)
	}
	f.smallChart(dir, dependency)
	f.input(dir+"/values.yaml", "default: old")
	switch f.random.IntN(4) {
	case 0:
		f.input(dir+"/files/run.sh", "echo old")
		f.mayEdit("echo '*.sh text eol=crlf' > %s", f.oneOf(".gitattributes", dir+"/.gitattributes"))
		f.mayEdit("echo run.sh > %s/.helmignore", dir)
	case 1:
		f.input(dir+"/files/hidden.txt", "old")
		f.write(dir+"/.helmignore", "hidden.txt\n")
		f.mayEdit("rm %s/.helmignore", dir)
	case 2:
		f.input(dir+"/templates/more.yaml", namedMap("{{ .Release.Name }}-more", "more: old"))
		f.mayEdit(f.oneOf("rm %s/templates/more.yaml", "echo more.yaml > %s/.helmignore", "mv %s/templates/more.yaml %[1]s/templates/moved.yaml"), dir)
		f.mayEdit("echo %s > .sourceignore", f.oneOf("more.yaml", "/"+dir+"/templates/more.yaml"))
	case 3:
		f.write(dir+"/files/id.txt", "$Id$\n")
		f.write(dir+"/.gitattributes", "id.txt ident\n")
		f.mayEdit("rm %s/.gitattributes", dir)
	}
	if dependency == "" && f.chance(3) {
		f.smallChart("vendored/"+name+"-sub", "")
		f.input("vendored/"+name+"-sub/values.yaml", "sub: old")
		f.link(dir+"/charts/"+name+"-sub", "vendored/"+name+"-sub")
	}
	f.mayEdit(f.oneOf("echo notes > %s/NOTES.md", "echo '{{ fail \"no\" }}' > %s/templates/broken.yaml"), dir)
	return dir, builds
}

func fileDependency(name string) string {
	return fmt.Sprintf("{name: %s, version: 1.0.0, repository: 'file://../%[1]s'}", name)
}

func (f *fleet) library(name string, depth int) (builds []string) {
	dependency := ""
	if depth > 0 {
		dependency, builds = fileDependency(name+"-lib"), append(f.library(name+"-lib", depth-1), "charts/"+name)
	}
	f.smallChart("charts/"+name, dependency)
	f.input("charts/"+name+"/values.yaml", "library: old")
	return builds
}

// submodule makes a chart in a repository of its own, which has a commit before and one after the base's.
func (f *fleet) submodule(name string) string {
	origin, dir := filepath.Join(filepath.Dir(f.dir), name), "modules/"+name
	f.smallChart("../"+name, "")
	f.setUp = append(f.setUp, fmt.Sprintf(`(cd %s; git init -q -b main
		for word in older old new; do echo "module: $word" > values.yaml; git add -A; git commit -qm $word; git tag $word; done)
		git submodule -q add %[1]s %s; git -C %[2]s checkout -q old`, origin, dir))
	f.mayEdit("git -C %s checkout -q new", dir)
	f.mayEdit("git -C %s checkout -q older", dir)
	return dir
}

// kustomization writes an overlay, and returns its folder.
func (f *fleet) kustomization(name string) string {
	dir := "overlays/" + name
	base, named := "bases/"+name, "../../bases/"+name
	switch f.random.IntN(4) {
	case 0:
		base, named = dir+"/2024-05-01", "2024-05-01"
	case 1:
		f.link(dir+"/base", base)
		named = "base"
	}
	f.write(base+"/kustomization.yaml", "resources: [map.yaml]\n")
	f.input(base+"/map.yaml", namedMap(name, "base: old"))
	f.input(base+"/unused.yaml", namedMap(name+"-unused", "unused: old"))
	f.mayEdit("echo 'resources: [map.yaml, unused.yaml]' > %s/kustomization.yaml", base)
	text := "resources: [" + named + "]\n"
	if f.chance(3) {
		text = "namespace: shop\n" + text + "namespace: shop\n"
	}
	if f.chance(2) {
		text += "components: [../../components/" + name + "]\n"
		f.write("components/"+name+"/kustomization.yaml", "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, patches: [{path: patch.yaml}]}\n")
		f.input("components/"+name+"/patch.yaml", namedMap(name, "component: old"))
	}
	if f.chance(2) {
		text += "transformers: [" + f.plugin(dir, name+"-mark", `{apiVersion: builtin, kind: AnnotationsTransformer, metadata: {name: mark},
  annotations: {mark: old}, fieldSpecs: [{path: metadata/annotations, create: true}]}`) + "]\n"
	}
	switch f.random.IntN(3) {
	case 0:
		text += "generators: [" + f.plugin(dir, name+"-made", `{apiVersion: builtin, kind: ConfigMapGenerator,
  metadata: {name: `+name+`-made, namespace: shop}, literals: [made=old]}`) + "]\n"
	case 1:
		text += "configMapGenerator: [{name: " + name + "-files, namespace: shop, files: [key=run.sh], envs: [settings.env]}]\n"
		f.input(dir+"/run.sh", "echo old")
		f.input(dir+"/settings.env", "setting=old")
		f.mayEdit("echo '*.sh text eol=crlf' > .gitattributes")
	}
	f.write(dir+"/kustomization.yaml", text)
	f.mayEdit("echo '%s' >> %s/kustomization.yaml", f.oneOf("# a remark", "nameSuffix: -x", "commonAnnotations: {mark: common}", "bases: [missing]"), dir)
	return dir
}

// plugin writes the settings of a generator or a transformer, as a file or as a folder, and returns its path from dir.
func (f *fleet) plugin(dir, name, text string) string {
	if f.chance(2) {
		f.input(dir+"/"+name+".yaml", text)
		return name + ".yaml"
	}
	f.write("plugins/"+name+"/kustomization.yaml", "resources: [plugin.yaml]\n")
	f.input("plugins/"+name+"/plugin.yaml", text)
	return "../../plugins/" + name
}
