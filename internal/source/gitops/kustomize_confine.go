package gitops

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

// editTop puts the edited kustomization in the place of the folder's own.
func (f *kustomizeFiles) editTop() error {
	if _, err := f.stat(f.top()); err != nil || f.Edit == nil {
		return err
	}
	var k types.Kustomization
	name := path.Join(f.top(), konfig.DefaultKustomizationFileName())
	if own := KustomizationFile(f.Files, path.Clean(f.Dir)); own != "" {
		name = path.Join(f.top(), path.Base(own))
		content, err := f.read(name)
		if err != nil {
			return err
		}
		if k, err = f.decode(content); err != nil {
			return fmt.Errorf("%s: %w", own, err)
		}
	}
	if err := f.Edit(&k); err != nil {
		return err
	}
	_, err := f.confine(name, &k)
	f.sums[name+" edited"] = sha256.Sum256(f.edited[name])
	return err
}

// confined returns a file that is named as a kustomization, without what would make kustomize download or run anything.
func (f *kustomizeFiles) confined(name string, content []byte) ([]byte, error) {
	k, err := f.decode(content)
	if err != nil || k.CheckEmpty() != nil {
		return content, nil //nolint:nilerr // It is a manifest of that name, or kustomize will say what is wrong with it.
	}
	return f.confine(name, &k)
}

func (f *kustomizeFiles) decode(content []byte) (k types.Kustomization, _ error) {
	encoded, err := Once(f.Shared, "kustomization", string(content), func() ([]byte, error) {
		var first types.Kustomization
		if err := first.Unmarshal(content); err != nil {
			return nil, err
		}
		return json.Marshal(first)
	})
	if err == nil {
		err = json.Unmarshal(encoded, &k)
	}
	return k, err
}

func (f *kustomizeFiles) confine(name string, k *types.Kustomization) ([]byte, error) {
	k.FixKustomization()
	f.setsSchema = f.setsSchema || len(k.OpenAPI) > 0
	k.Resources, k.Components = f.localBases(name, k.Resources), f.localBases(name, k.Components)
	for _, plugins := range []*[]string{&k.Generators, &k.Transformers, &k.Validators} {
		*plugins = slices.DeleteFunc(*plugins, func(plugin string) bool { return !f.isBuiltIn(name, plugin) })
	}
	if err := f.inflate(name, k); err != nil {
		return nil, err
	}
	if len(k.CommonLabels) > 0 { //nolint:staticcheck // Kustomize would print a warning for each file that has it.
		k.Labels, k.CommonLabels = append(k.Labels, types.Label{Pairs: k.CommonLabels, IncludeSelectors: true}), nil //nolint:staticcheck // As above.
	}
	for _, file := range filesAndPatches(k) {
		if isDownload(file) {
			return nil, f.refuse(&NotBuiltError{Parts: []string{"the download " + Redacted(file) + " in " + shown(name)}})
		}
		if err := checkAliases([]byte(file)); err != nil {
			return nil, f.refuse(fmt.Errorf("%s: %w", shown(name), err))
		}
	}
	if k.CheckEmpty() != nil {
		k.MetaData = &types.ObjectMeta{Name: "empty"}
	}
	content, err := json.Marshal(k)
	f.edited[name], f.parsed[name] = content, k
	return content, err
}

func (f *kustomizeFiles) leaveOut(kustomization, part string) {
	f.leftOut = append(f.leftOut, part+" in "+shown(kustomization))
}

// isBuiltIn judges one of generators, transformers or validators, which is a file or the configuration itself.
func (f *kustomizeFiles) isBuiltIn(kustomization, plugin string) bool {
	text, what := []byte(plugin), "an inline plugin"
	if !strings.Contains(plugin, "kind") || !strings.ContainsAny(plugin, "\n{") {
		what = "the plugin " + Redacted(plugin)
		text = nil
		if !isRemoteResource(plugin) {
			text, _ = f.read(path.Join(path.Dir(kustomization), plugin))
		}
	}
	configurations, err := kio.FromBytes(text)
	isOther := func(c *kyaml.RNode) bool {
		return c.GetApiVersion() != konfig.BuiltinPluginApiVersion || c.GetKind() == "HelmChartInflationGenerator" || namesDownload(c.YNode(), false)
	}
	if text == nil || cmp.Or(err, checkAliases(text)) != nil || slices.ContainsFunc(configurations, isOther) {
		f.leaveOut(kustomization, what)
		return false
	}
	return true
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

// filesAndPatches returns the fields of a kustomization that kustomize loads or parses, its bases aside.
func filesAndPatches(k *types.Kustomization) []string {
	all := slices.Concat(k.Crds, k.Configurations, []string{k.OpenAPI["path"]})
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // Users still have it.
		all = append(all, patch.Path, patch.Patch)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // Users still have it.
		all = append(all, string(patch))
	}
	for _, replacement := range k.Replacements {
		all = append(all, replacement.Path)
	}
	var sources []types.KvPairSources
	for _, generator := range k.ConfigMapGenerator {
		sources = append(sources, generator.KvPairSources)
	}
	for _, generator := range k.SecretGenerator {
		sources = append(sources, generator.KvPairSources)
	}
	for _, source := range sources {
		all = append(all, source.EnvSources...)
		for _, file := range source.FileSources {
			_, afterKey, _ := strings.Cut(file, "=")
			all = append(all, file, afterKey)
		}
	}
	return all
}
