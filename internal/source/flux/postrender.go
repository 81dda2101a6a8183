package flux

import (
	"context"
	"crypto/sha256"
	"fmt"
	"testing/fstest"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helm-diff2/helm-diff2/internal/render/kustomize"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// postRender returns what helm-controller does to each release: its postRenderers, its commonMetadata, and labels that name it.
func postRender(ctx context.Context, release key, spec releaseSpec, by controller) func(string) (string, error) {
	origin := commonMetadata{Labels: originLabels(release)}
	ctx = context.WithoutCancel(ctx) // The rendering may outlast the call that asks for the parts.
	rewrite := func(stream string) (string, error) {
		for i, renderer := range spec.PostRenderers {
			if renderer.Kustomize == nil {
				continue
			}
			const name = "rendered.yaml"
			built, err := kustomize.Build(ctx, kustomize.Options{
				Files: fstest.MapFS{name: {Data: []byte(stream)}}, Dir: ".",
				Edit: func(k *types.Kustomization) error {
					k.Resources, k.Patches, k.Images = []string{name}, kustomizePatches(renderer.Kustomize.Patches), renderer.Kustomize.Images
					return nil
				},
			})
			if err != nil {
				return "", fmt.Errorf("postRenderers[%d] of %s: %w", i, release, err)
			}
			stream = built.Manifests()
		}
		built, err := kustomize.Parse(stream)
		if err != nil {
			return "", fmt.Errorf("the labels of %s cannot be added, as Flux does with kustomize: %w", release, err)
		}
		for i, fields := range built.Objects {
			built.Objects[i] = withMetadata(withMetadata(fields, spec.CommonMetadata), origin)
			// Helm 4 hands each object over with an annotation of its own, and leaves no empty table when it takes that out.
			if metadata := fieldpath.Get[map[string]any](built.Objects[i], "metadata"); !by.runsHelm3() && merge.Blank(metadata["annotations"]) {
				delete(metadata, "annotations")
			}
		}
		return built.Manifests(), nil
	}
	// A chart is rendered again for other clusters and other draws, and most often gives the same text.
	var rewritten memo.Map[[sha256.Size]byte, string]
	return func(stream string) (string, error) {
		return rewritten.Get(sha256.Sum256([]byte(stream)), func() (string, error) { return rewrite(stream) })
	}
}

func originLabels(release key) map[string]string {
	return map[string]string{"helm.toolkit.fluxcd.io/name": release.name, "helm.toolkit.fluxcd.io/namespace": release.namespace}
}
