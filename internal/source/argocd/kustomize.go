package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helm-diff2/helm-diff2/internal/render/kustomize"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// kustomization builds the source, as only that tells which files it is made of. The charts of helmCharts are left out of
// that first build, so that none is downloaded or rendered for an Application that does not change.
func (s *sourceOf) kustomization(ctx context.Context) (resolved, error) {
	if kustomize.File(s.repository, path.Clean(s.Path)) == "" {
		return resolved{}, fmt.Errorf("the source has options for kustomize, and %s has no kustomization.yaml", s.Path)
	}
	if err := s.checkEmpty(); err != nil {
		return resolved{}, err
	}
	first := buildWithoutCharts(ctx, s.buildOptions(ctx))
	result, chartErr := s.madeOf(first)
	if s.Plugin == nil {
		result.refusal = s.refusalOf(first)
	}
	if len(first.charts) == 0 {
		result.part = func(context.Context) (gitops.Part, error) {
			return gitops.Part{Manifests: first.Manifests()}, first.err
		}
		return result, first.err
	}
	var whole memo.Map[struct{}, gitops.Part]
	result.part = func(ctx context.Context) (gitops.Part, error) {
		return whole.Get(struct{}{}, func() (gitops.Part, error) { return s.buildWithCharts(ctx) })
	}
	// The first build may have failed only for want of a chart's objects. No later plan would tell of a folder that is applied by hand.
	if _, isIncomplete := errors.AsType[*kustomize.NotBuiltError](first.err); isIncomplete || first.err != nil && s.app.byHand {
		_, err := result.part(ctx)
		return result, cmp.Or(chartErr, err)
	}
	return result, chartErr
}

// buildRefusal says why kustomize fails with the flags that argocd-cm gives it, if it does.
type buildRefusal func(ctx context.Context, flags string) error

func (s *sourceOf) refusalOf(unrestricted chartlessBuild) buildRefusal {
	hasCharts, builds := len(unrestricted.charts) > 0, unrestricted.err == nil
	return func(ctx context.Context, flags string) error {
		const cure = "add %s to kustomize.buildOptions in argocd-cm"
		if hasCharts && !strings.Contains(flags, "--enable-helm") {
			return fmt.Errorf("%s has helmCharts, which Argo CD is not set to render; "+cure, s.Path, "--enable-helm")
		}
		if !builds || strings.Contains(flags, "LoadRestrictionsNone") {
			return nil
		}
		options := s.buildOptions(ctx)
		options.AnyFile = false
		if err := buildWithoutCharts(ctx, options).err; err != nil {
			return fmt.Errorf("%w\nMove the file, or "+cure, err, "--load-restrictor LoadRestrictionsNone")
		}
		return nil
	}
}

// chartlessBuild is one in which the charts of helmCharts have no objects.
type chartlessBuild struct {
	kustomize.Built
	charts []kustomize.Chart
	err    error
}

func buildWithoutCharts(ctx context.Context, options kustomize.Options) (build chartlessBuild) {
	options.Inflate = func(_ context.Context, chart kustomize.Chart) (string, error) {
		build.charts = append(build.charts, chart)
		return "", nil
	}
	build.Built, build.err = kustomize.Build(ctx, options)
	return build
}

// madeOf returns what the files that a build has read, and its charts, tell of a source.
func (s *sourceOf) madeOf(build chartlessBuild) (result resolved, err error) {
	result.inputs, result.folders = []string{build.Read.Digest()}, build.Read.Folders
	for _, fields := range build.Objects {
		head := manifest.Object{APIVersion: fieldpath.Get[string](fields, "apiVersion"), Kind: fieldpath.Get[string](fields, "kind"), Name: fieldpath.Get[string](fields, "metadata", "name")}
		result.declares = result.declares || declares(head.With(fields, ""))
	}
	// A build that fails has only its files to go by.
	for name, text := range build.Read.Files {
		result.declares = result.declares || build.err != nil && fileDeclares(fmt.Sprint(name), text)
	}
	for _, chart := range build.charts {
		err = cmp.Or(err, s.addChart(&result, chart))
	}
	return result, err
}

func (s *sourceOf) buildWithCharts(ctx context.Context) (part gitops.Part, _ error) {
	options := s.buildOptions(ctx)
	options.Inflate = func(ctx context.Context, chart kustomize.Chart) (string, error) {
		manifests, resolved, err := s.inflate(ctx, chart)
		part.Resolved = append(part.Resolved, resolved...)
		return manifests, err
	}
	built, err := kustomize.Build(ctx, options)
	part.Manifests = built.Manifests()
	return part, err
}

func (s *sourceOf) buildOptions(ctx context.Context) kustomize.Options {
	return kustomize.Options{
		Files: s.repository, Dir: path.Clean(s.Path), Remote: s.Repositories.RemoteBase, Download: s.Repositories.Download,
		// Many installations lift kustomize's restriction, and argocd-cm may not be known.
		AnyFile: true,
		Edit:    func(k *types.Kustomization) error { return s.edit(ctx, k) },
	}
}

// checkEmpty keeps a kustomization that kustomize refuses from reading as one whose objects have all left.
func (s *sourceOf) checkEmpty() error {
	name := kustomize.File(s.repository, path.Clean(s.Path))
	text, err := s.repository.Text(name)
	var k types.Kustomization
	// The build tells of one that cannot be read.
	if isEmpty := err == nil && k.Unmarshal([]byte(text)) == nil && k.CheckEmpty() != nil; isEmpty && !isSet(s.Kustomize) {
		return fmt.Errorf("%s is empty, which kustomize refuses; to deploy nothing, write `resources: []`", name)
	}
	return nil
}

// edit does what Argo CD has `kustomize edit` do.
func (s *sourceOf) edit(ctx context.Context, k *types.Kustomization) error {
	o := s.Kustomize
	k.FixKustomization()
	k.NamePrefix, k.NameSuffix, k.Namespace = cmp.Or(o.NamePrefix, k.NamePrefix), cmp.Or(o.NameSuffix, k.NameSuffix), cmp.Or(o.Namespace, k.Namespace)
	k.Patches = append(k.Patches, o.Patches...)
	for _, image := range o.Images {
		k.Images = withImage(k.Images, s.expand(ctx, image))
	}
	if len(o.Images) > 0 {
		slices.SortStableFunc(k.Images, func(a, b types.Image) int { return strings.Compare(a.Name, b.Name) })
	}
	for _, replica := range o.Replicas {
		count, err := strconv.ParseInt(replica.Count.String(), 10, 64)
		if err != nil {
			return fmt.Errorf("kustomize.replicas: the count of %s is no number", replica.Name)
		}
		k.Replicas = slices.DeleteFunc(k.Replicas, func(r types.Replica) bool { return r.Name == replica.Name })
		k.Replicas = append(k.Replicas, types.Replica{Name: replica.Name, Count: count})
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

func (o kustomizeOptions) addLabels(k *types.Kustomization, labels map[string]string) error {
	const force = "forceCommonLabels"
	switch {
	case len(labels) == 0:
		return nil
	case !o.LabelWithoutSelector && o.LabelIncludeTemplates:
		return errors.New("kustomize.labelIncludeTemplates needs labelWithoutSelector")
	case !o.LabelWithoutSelector:
		return addPairs(&k.CommonLabels, labels, o.ForceCommonLabels, force) //nolint:staticcheck // It is what the command writes.
	}
	at := slices.IndexFunc(k.Labels, func(l types.Label) bool {
		return !l.IncludeSelectors && l.IncludeTemplates == o.LabelIncludeTemplates
	})
	if at < 0 {
		at, k.Labels = len(k.Labels), append(k.Labels, types.Label{IncludeTemplates: o.LabelIncludeTemplates})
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
func withImage(images []types.Image, written string) []types.Image {
	name, replacement, renames := strings.Cut(written, "=")
	if !renames {
		replacement = name
	}
	var image, old types.Image
	image.NewName, image.Digest, _ = strings.Cut(replacement, "@")
	if colon := strings.LastIndex(image.NewName, ":"); colon > strings.LastIndex(image.NewName, "/") {
		image.NewName, image.NewTag = image.NewName[:colon], image.NewName[colon+1:]
	}
	if image.Name = name; !renames {
		image.Name, image.NewName = image.NewName, ""
	}
	isSame := func(other types.Image) bool { return other.Name == image.Name }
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
