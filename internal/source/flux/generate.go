package flux

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helm-diff2/helm-diff2/internal/render/kustomize"
	"github.com/helm-diff2/helm-diff2/internal/repo"
)

// edit writes a Kustomization's fields into the kustomization.yaml of its folder, which is made if there is none.
func (s buildSpec) edit(files fs.FS) func(*types.Kustomization) error {
	return func(k *types.Kustomization) (err error) {
		if kustomize.File(files, s.Path) == "" {
			if k.Resources, err = scan(files, s.Path); err != nil {
				return err
			}
		} else if len(k.Resources) == 0 {
			// Flux gets an empty kustomization past kustomize in this way, and it shows in the objects of its generators.
			k.BuildMetadata = []string{types.OriginAnnotations}
		}
		for field, value := range map[*string]string{&k.Namespace: s.TargetNamespace, &k.NamePrefix: s.NamePrefix, &k.NameSuffix: s.NameSuffix} {
			if value != "" {
				*field = value
			}
		}
		if len(s.BuildMetadata) > 0 {
			k.BuildMetadata = s.BuildMetadata
		}
		k.Patches = append(k.Patches, kustomizePatches(s.Patches)...)
		for _, image := range s.Images {
			k.Images = withImage(k.Images, image)
		}
		for _, component := range s.Components {
			if path.IsAbs(component) || strings.Contains(component, ":") {
				return fmt.Errorf("the component %s is no relative path, which Flux refuses", repo.Redacted(component))
			}
			if _, err := fs.Stat(files, path.Join(s.Path, component)); !s.IgnoreMissingComponents || !errors.Is(err, fs.ErrNotExist) {
				k.Components = append(k.Components, component)
			}
		}
		return nil
	}
}

func onlyFile(name string) func(*types.Kustomization) error {
	return func(k *types.Kustomization) error {
		*k = types.Kustomization{Resources: []string{"./" + name}}
		return nil
	}
}

func kustomizePatches(patches []patch) (all []types.Patch) {
	for _, p := range patches {
		all = append(all, types.Patch{Patch: p.Patch, Target: p.Target})
	}
	return all
}

func withImage(images []types.Image, image types.Image) []types.Image {
	i := slices.IndexFunc(images, func(other types.Image) bool { return other.Name == image.Name })
	if i < 0 {
		return append(images, image)
	}
	if image.NewName != "" {
		images[i].NewName = image.NewName
	}
	if image.NewTag != "" || image.Digest != "" {
		images[i].NewTag, images[i].Digest = image.NewTag, image.Digest
	}
	return images
}

// scan returns the YAML files below a folder. A folder that has a kustomization stands for all that it holds.
func scan(files fs.FS, dir string) (resources []string, err error) {
	err = fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == dir {
			return err
		}
		resource := "./" + strings.TrimPrefix(name, dir+"/")
		if entry.IsDir() && kustomize.File(files, name) != "" {
			resources = append(resources, resource)
			return fs.SkipDir
		}
		if !entry.IsDir() && slices.Contains([]string{".yaml", ".yml"}, path.Ext(name)) {
			resources = append(resources, resource)
		}
		return nil
	})
	return resources, err
}
