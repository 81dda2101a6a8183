package kustomize

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
)

// editTop puts the edited kustomization in the place of the folder's own.
func (f *fileSystem) editTop() error {
	if _, err := f.stat(f.top()); err != nil || f.Edit == nil {
		return err
	}
	var k types.Kustomization
	name := path.Join(f.top(), konfig.DefaultKustomizationFileName())
	if own := File(f.Files, path.Clean(f.Dir)); own != "" {
		name = path.Join(f.top(), path.Base(own))
		content, err := f.read(name)
		if err != nil {
			return err
		}
		if err := k.Unmarshal(content); err != nil {
			return fmt.Errorf("%s: %w", own, err)
		}
	}
	if err := f.Edit(&k); err != nil {
		return err
	}
	_, err := f.confine(name, &k)
	f.record.Files[shown(name)+" as edited"] = string(f.edited[name])
	return err
}

// confined returns a file that is named as a kustomization, without what would make kustomize download or run anything.
func (f *fileSystem) confined(name string, content []byte) ([]byte, error) {
	var k types.Kustomization
	if k.Unmarshal(content) != nil || k.CheckEmpty() != nil {
		return content, nil //nolint:nilerr // It is a manifest of that name, or kustomize will say what is wrong with it.
	}
	return f.confine(name, &k)
}

func (f *fileSystem) confine(name string, k *types.Kustomization) ([]byte, error) {
	k.FixKustomization()
	f.setsSchema = f.setsSchema || len(k.OpenAPI) > 0
	k.Resources, k.Components = f.localBases(name, k.Resources), f.localBases(name, k.Components)
	f.record.Folders = append(f.record.Folders, shown(path.Dir(name)))
	f.named = append(f.named, inFolder(path.Dir(name), slices.Concat(k.Resources, k.Components, k.Generators, k.Transformers, k.Validators, filesAndPatches(k)))...)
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
			return nil, f.refuse(blame.OnAccess(&NotBuiltError{Parts: []string{"the download " + repo.Redacted(file) + " in " + shown(name)}}))
		}
		if err := checkAliases([]byte(file)); err != nil {
			return nil, f.refuse(fmt.Errorf("%s: %w", shown(name), err))
		}
	}
	if k.CheckEmpty() != nil {
		k.MetaData = &types.ObjectMeta{Name: "empty"}
	}
	content, err := json.Marshal(k)
	f.edited[name] = content
	return content, err
}

func (f *fileSystem) leaveOut(kustomization, part string) {
	f.leftOut = append(f.leftOut, part+" in "+shown(kustomization))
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
