package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/internal/render/kustomize"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// addChart adds what is known of one of helmCharts without rendering it.
func (s *sourceOf) addChart(result *resolved, chart kustomize.Chart) error {
	located, err := s.locateChart(chart)
	result.inputs, result.unchecked = append(result.inputs, located.Inputs), append(result.unchecked, located.Unchecked...)
	if err != nil {
		return fmt.Errorf("the chart %s of helmCharts in %s: %w", chart.Name, chart.Dir, err)
	}
	texts := []string{chart.Name, string(encoded(chart.ValuesInline))}
	for _, name := range append([]string{chart.ValuesFile}, chart.AdditionalValuesFiles...) {
		if name != "" {
			text, _ := chart.Repository.Text(path.Join(chart.Dir, name)) // It is a URL, or the build tells of it.
			result.inputs, texts = append(result.inputs, textDigest(text)), append(texts, text)
		}
	}
	declares, err := s.chartMayDeclare(located, strings.Join(texts, "\n"))
	result.declares, result.unsearched = result.declares || declares, result.unsearched || !declares && located.NeedsDownload()
	return err
}

// locateChart takes a copy that lies where kustomize would unpack it, as kustomize does.
func (r *reading) locateChart(chart kustomize.Chart) (gitops.Located, error) {
	folder := path.Join(chart.Dir, chart.Home, chart.Name)
	if chart.Repo != "" && chart.Version != "" {
		folder = path.Join(chart.Dir, chart.Home, chart.Name+"-"+chart.Version, chart.Name)
	}
	entries, _ := chart.Repository.List(folder) // Most charts are downloaded.
	switch {
	case chart.Name == "":
		return gitops.Located{}, errors.New("it has no name")
	case hasFile(entries, "Chart.yaml"):
		return r.Repositories.ChartIn(chart.Repository, folder)
	case chart.Repo == "":
		return gitops.Located{}, fmt.Errorf("it has no repo, and the repository has no chart in %s", folder)
	case chart.Devel && chart.Version == "":
		chart.Version = ">0.0.0-0"
	}
	return r.Repositories.Chart(chart.Repo, chart.Name, chart.Version)
}

// inflate returns what `kustomize build --enable-helm` gets from helm, and what the chart's ranges have resolved to.
func (s *sourceOf) inflate(ctx context.Context, chart kustomize.Chart) (manifests string, notes []string, _ error) {
	toRender, err := s.chartToInflate(ctx, chart)
	if err != nil {
		return "", nil, err
	}
	objects, err := s.Render(ctx, gitops.Entry{
		Name: toRender.Release, Namespace: toRender.Namespace, Cluster: s.cluster, Application: &byargocd.Application{},
		Parts: func(context.Context) ([]gitops.Part, error) { return []gitops.Part{{Chart: toRender}}, nil },
	})
	var stream strings.Builder
	for _, object := range objects {
		if object.Hook == nil || !chart.SkipHooks {
			stream.WriteString("---\n" + manifest.Format(markedAsInflated(object)) + "\n")
		}
	}
	return stream.String(), toRender.Resolved, err
}

func (s *sourceOf) chartToInflate(ctx context.Context, chart kustomize.Chart) (*gitops.Chart, error) {
	if strings.Contains(chart.NameTemplate, "{{") {
		return nil, errors.New("its nameTemplate is not evaluated; give it a releaseName")
	}
	located, err := s.locateChart(chart)
	if err == nil {
		located, err = s.Repositories.WithSubcharts(located)
	}
	if err != nil {
		return nil, err
	}
	unpacked, err := s.Repositories.Unpacked(located)
	if err != nil {
		return nil, err
	}
	toRender := &gitops.Chart{
		Release: cmp.Or(chart.NameTemplate, chart.ReleaseName, "release-name"), Namespace: cmp.Or(chart.Namespace, "default"),
		Resolved:    slices.Concat(located.Resolved, gitops.ResolvedTo("chart", located, unpacked.Root)),
		APIVersions: s.Kustomize.APIVersions, SkipCRDs: !chart.IncludeCRDs, SkipTests: chart.SkipTests,
	}
	toRender.Source.Chart = unpacked.Root
	if toRender.KubeVersion, err = kubeVersion(s.Kustomize.KubeVersion); err != nil {
		return nil, fmt.Errorf("kustomize.kubeVersion: %w", err)
	}
	// What the kustomization says of a chart beats the flags that Argo CD gives kustomize.
	if toRender.KubeVersion = cmp.Or(chart.KubeVersion, toRender.KubeVersion); len(chart.ApiVersions) > 0 {
		toRender.APIVersions = chart.ApiVersions
	}
	texts, err := s.valuesToInflate(ctx, chart, unpacked)
	if err != nil {
		return nil, err
	}
	scratch, err := s.Repositories.Scratch()
	for i := 0; err == nil && i < len(texts); i++ {
		toRender.Values.Files = append(toRender.Values.Files, filepath.Join(scratch.Root, fmt.Sprintf("values-%d.yaml", i)))
		err = os.WriteFile(toRender.Values.Files[i], []byte(texts[i]), 0o600)
	}
	return toRender, err
}

// markedAsInflated has the annotation by which kustomize leaves an object's namespace alone. Kustomize takes it off again.
func markedAsInflated(object *manifest.Object) map[string]any {
	fields, metadata, annotations := maps.Clone(object.Fields()), map[string]any{}, map[string]any{konfig.HelmGeneratedAnnotation: "true"}
	maps.Copy(metadata, object.Metadata())
	maps.Copy(annotations, fieldpath.Get[map[string]any](metadata, "annotations"))
	fields["metadata"], metadata["annotations"] = metadata, annotations
	return fields
}
