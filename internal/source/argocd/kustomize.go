package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	kustomize "sigs.k8s.io/kustomize/api/types"

	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

func (s *sourceOf) kustomization(ctx context.Context) (resolved, error) {
	if gitops.KustomizationFile(s.repository.FS(), path.Clean(s.Path)) == "" {
		return resolved{}, fmt.Errorf("the source has options for kustomize, and %s has no kustomization.yaml", s.Path)
	}
	names := slices.Concat([]string{"."}, s.Kustomize.Components)
	for _, patch := range s.Kustomize.Patches {
		names = append(names, cmp.Or(patch.Path, "."))
	}
	read := s.filesOfBuild(location{s.repository, s.Path}, names)
	result := resolved{inputs: read.inputs, declares: read.declares, folders: read.folders}
	var once sync.Once
	var built gitops.Built
	var notes []string
	var err, chartErr error
	result.part = func(ctx context.Context) (gitops.Part, error) {
		once.Do(func() { built, notes, err = s.build(ctx) })
		return gitops.Part{Manifests: built.Manifests(), Resolved: notes}, err
	}
	for _, chart := range read.charts {
		chartErr = cmp.Or(chartErr, s.addChart(&result, chart))
	}
	// Only a build tells what a remote base brings, and whether it can be had.
	if read.needsBuild {
		part, _ := result.part(ctx)
		result.inputs, result.declares = append(result.inputs, built.Inputs), result.declares || mayDeclare(part.Manifests)
	}
	return result, cmp.Or(chartErr, err)
}

// build also returns what the ranges of charts have resolved to.
func (s *sourceOf) build(ctx context.Context) (built gitops.Built, notes []string, err error) {
	if err := s.checkEmpty(); err != nil {
		return built, nil, err
	}
	built, err = gitops.Kustomize(ctx, gitops.Kustomization{
		Files: s.repository.FS(), Dir: path.Clean(s.Path), Download: s.Repositories.Download, Shared: s.Repositories.Shared(),
		// Many installations lift kustomize's restriction, and the repository does not tell which.
		AnyFile: true,
		Edit:    func(k *kustomize.Kustomization) error { return s.edit(ctx, k) },
		Remote: func(ctx context.Context, url, ref string) (fs.FS, error) {
			repository, err := s.Repositories.Git(ctx, url, gitops.Ref{Revision: ref, Submodules: true})
			if err != nil {
				return nil, err
			}
			return repository.FS(), nil
		},
		Inflate: func(ctx context.Context, chart gitops.KustomizeChart) (string, error) {
			manifests, resolved, err := s.inflate(ctx, chart)
			notes = append(notes, resolved...)
			return manifests, err
		},
	})
	return built, notes, err
}

// checkEmpty keeps a kustomization that kustomize refuses from reading as one whose objects have all left.
func (s *sourceOf) checkEmpty() error {
	name := gitops.KustomizationFile(s.repository.FS(), path.Clean(s.Path))
	text, err := s.repository.Text(name)
	var k kustomize.Kustomization
	// The build tells of one that cannot be read.
	if isEmpty := err == nil && k.Unmarshal([]byte(text)) == nil && k.CheckEmpty() != nil; isEmpty && !isSet(s.Kustomize) {
		return fmt.Errorf("%s is empty, which kustomize refuses; to deploy nothing, write `resources: []`", name)
	}
	return nil
}

// edit does what Argo CD has `kustomize edit` do.
func (s *sourceOf) edit(ctx context.Context, k *kustomize.Kustomization) error {
	o := s.Kustomize
	k.FixKustomization()
	k.NamePrefix, k.NameSuffix, k.Namespace = cmp.Or(o.NamePrefix, k.NamePrefix), cmp.Or(o.NameSuffix, k.NameSuffix), cmp.Or(o.Namespace, k.Namespace)
	k.Patches = append(k.Patches, o.Patches...)
	for _, image := range o.Images {
		k.Images = withImage(k.Images, s.expand(ctx, image))
	}
	if len(o.Images) > 0 {
		slices.SortStableFunc(k.Images, func(a, b kustomize.Image) int { return strings.Compare(a.Name, b.Name) })
	}
	for _, replica := range o.Replicas {
		count, err := strconv.ParseInt(replica.Count.String(), 10, 64)
		if err != nil {
			return fmt.Errorf("kustomize.replicas: the count of %s is no number", replica.Name)
		}
		k.Replicas = slices.DeleteFunc(k.Replicas, func(r kustomize.Replica) bool { return r.Name == replica.Name })
		k.Replicas = append(k.Replicas, kustomize.Replica{Name: replica.Name, Count: count})
	}
	for _, component := range o.Components {
		_, missing := s.repository.Stat(path.Join(s.Path, component))
		if isSkipped := missing != nil && o.IgnoreMissingComponents; !isSkipped && !slices.Contains(k.Components, component) {
			k.Components = append(k.Components, component)
		}
	}
	annotations := o.CommonAnnotations
	if o.CommonAnnotationsEnvsubst {
		annotations = s.expandAll(ctx, annotations)
	}
	return cmp.Or(
		addPairs(&k.CommonAnnotations, annotations, o.ForceCommonAnnotations, "forceCommonAnnotations"),
		o.addLabels(k, s.expandAll(ctx, o.CommonLabels)))
}

func (s *sourceOf) expandAll(ctx context.Context, pairs map[string]string) map[string]string {
	pairs = maps.Clone(pairs)
	for key, value := range pairs {
		pairs[key] = s.expand(ctx, value)
	}
	return pairs
}

func (o kustomizeOptions) addLabels(k *kustomize.Kustomization, labels map[string]string) error {
	const force = "forceCommonLabels"
	switch {
	case len(labels) == 0:
		return nil
	case !o.LabelWithoutSelector && o.LabelIncludeTemplates:
		return errors.New("kustomize.labelIncludeTemplates needs labelWithoutSelector")
	case !o.LabelWithoutSelector:
		return addPairs(&k.CommonLabels, labels, o.ForceCommonLabels, force) //nolint:staticcheck // It is what the command writes.
	}
	at := slices.IndexFunc(k.Labels, func(l kustomize.Label) bool {
		return !l.IncludeSelectors && l.IncludeTemplates == o.LabelIncludeTemplates
	})
	if at < 0 {
		at, k.Labels = len(k.Labels), append(k.Labels, kustomize.Label{IncludeTemplates: o.LabelIncludeTemplates})
	}
	return addPairs(&k.Labels[at].Pairs, labels, o.ForceCommonLabels, force)
}

func addPairs(to *map[string]string, pairs map[string]string, force bool, option string) error {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		if _, found := (*to)[key]; found && !force {
			return fmt.Errorf("the kustomization already sets %s; to overrule it, set kustomize.%s", key, option)
		}
		if *to == nil {
			*to = map[string]string{}
		}
		(*to)[key] = strings.Trim(pairs[key], `"`)
	}
	return nil
}

// withImage takes [NAME=]IMAGE[:TAG][@DIGEST], in which * keeps that part of what the kustomization says.
func withImage(images []kustomize.Image, written string) []kustomize.Image {
	name, replacement, renames := strings.Cut(written, "=")
	if !renames {
		replacement = name
	}
	var image, old kustomize.Image
	image.NewName, image.Digest, _ = strings.Cut(replacement, "@")
	if colon := strings.LastIndex(image.NewName, ":"); colon > strings.LastIndex(image.NewName, "/") {
		image.NewName, image.NewTag = image.NewName[:colon], image.NewName[colon+1:]
	}
	if image.Name = name; !renames {
		image.Name, image.NewName = image.NewName, ""
	}
	isSame := func(other kustomize.Image) bool { return other.Name == image.Name }
	if at := slices.IndexFunc(images, isSame); at >= 0 {
		old = images[at]
	}
	for part, before := range map[*string]string{&image.NewName: old.NewName, &image.NewTag: old.NewTag, &image.Digest: old.Digest} {
		if *part == "*" {
			*part = before
		}
	}
	return append(slices.DeleteFunc(images, isSame), image)
}
