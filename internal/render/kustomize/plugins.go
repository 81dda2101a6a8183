package kustomize

import (
	"path"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/helm-diff2/helm-diff2/internal/repo"
)

// isBuiltIn judges one of generators, transformers or validators, which is a file, a folder or the configuration itself.
// It leaves out the others.
func (f *fileSystem) isBuiltIn(kustomization, plugin string) bool {
	dir := path.Dir(kustomization)
	isInline := strings.Contains(plugin, "kind") && strings.ContainsAny(plugin, "\n{")
	switch {
	case isInline && !f.configuresBuiltIns(dir, []byte(plugin)):
		f.leaveOut(kustomization, "an inline plugin")
	case isInline || f.holdsBuiltIns(dir, dir, plugin):
		return true
	case strings.Contains(plugin, ": "):
		// It is a configuration that lacks its kind, and may hold a secret.
		f.leaveOut(kustomization, "an inline plugin")
	default:
		f.leaveOut(kustomization, "the plugin "+repo.Redacted(plugin))
	}
	return false
}

// holdsBuiltIns judges a file or a folder that is named in another folder. The paths in a configuration count from
// usedIn, wherever it lies. A folder's kustomization may only gather files, as a patch could put a URL into one.
func (f *fileSystem) holdsBuiltIns(usedIn, namedIn, name string) bool {
	if isRemoteResource(name) {
		return false
	}
	at := path.Join(namedIn, name)
	if !f.IsDir(at) {
		text, err := f.read(at)
		return err == nil && f.configuresBuiltIns(usedIn, text)
	}
	at = f.withoutLinks(at)
	files, inside, _ := f.locate(at)
	text, err := f.read(path.Join(at, path.Base(File(files, inside))))
	var k types.Kustomization
	if err != nil || k.Unmarshal(text) != nil {
		return false
	}
	onlyGathers := reflect.DeepEqual(k, types.Kustomization{TypeMeta: k.TypeMeta, MetaData: k.MetaData, Resources: k.Resources})
	others := slices.DeleteFunc(k.Resources, func(resource string) bool { return f.holdsBuiltIns(usedIn, at, resource) })
	return onlyGathers && len(others) == 0
}

func (f *fileSystem) configuresBuiltIns(usedIn string, text []byte) bool {
	if checkAliases(text) != nil {
		return false
	}
	configurations, err := kio.FromBytes(text)
	for _, configuration := range configurations {
		f.named = append(f.named, inFolder(usedIn, wordsOf(configuration.YNode()))...)
	}
	return err == nil && !slices.ContainsFunc(configurations, func(c *kyaml.RNode) bool {
		return c.GetApiVersion() != konfig.BuiltinPluginApiVersion || c.GetKind() == "HelmChartInflationGenerator" || namesDownload(c.YNode(), false)
	})
}

// namesDownload reports whether the configuration of a built-in plugin has a URL where it takes a file.
func namesDownload(node *kyaml.Node, isFile bool) bool {
	if node.Kind == kyaml.AliasNode {
		return namesDownload(node.Alias, isFile)
	}
	for i, child := range node.Content {
		if node.Kind == kyaml.MappingNode && i%2 == 1 {
			isFile = slices.Contains([]string{"path", "paths", "files", "env", "envs", "targetfilepath"}, strings.ToLower(node.Content[i-1].Value))
		}
		if namesDownload(child, isFile) {
			return true
		}
	}
	_, afterKey, _ := strings.Cut(node.Value, "=")
	return isFile && (isDownload(node.Value) || isDownload(afterKey))
}
