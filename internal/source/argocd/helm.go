package argocd

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

// chartFolder resolves a chart that lies in a git repository.
func (s *sourceOf) chartFolder(ctx context.Context, entries []fs.DirEntry) (resolved, error) {
	if !hasFile(entries, "Chart.yaml") {
		return resolved{}, fmt.Errorf("the source has options for Helm, and %s has no Chart.yaml", s.Path)
	}
	located, err := s.Repositories.ChartIn(s.repository, s.Path)
	if err != nil {
		return resolved{}, err
	}
	return s.chart(ctx, located, location{s.repository, s.Path})
}

// packagedChart resolves one of a Helm repository or a registry.
func (s *sourceOf) packagedChart(ctx context.Context) (resolved, error) {
	name := s.Chart
	// With oci://, the URL is that of the artifact itself.
	if strings.HasPrefix(s.RepoURL, "oci://") && path.Base(s.RepoURL) == name {
		name = ""
	}
	located, err := s.Repositories.Chart(s.RepoURL, name, s.TargetRevision)
	if err != nil {
		return resolved{inputs: []string{located.Inputs}}, err
	}
	located.Source.PassCredentials = located.Source.PassCredentials || s.Helm.PassCredentials
	return s.chart(ctx, located, location{})
}

// chart is given no folder for a packaged one, whose own files are not looked at until it is rendered.
func (s *sourceOf) chart(ctx context.Context, located gitops.Located, folder location) (resolved, error) {
	files, err := s.valueFiles(ctx, folder)
	if err != nil {
		return resolved{}, err
	}
	result := resolved{inputs: []string{located.Inputs}, unchecked: slices.Clone(located.Unchecked)}
	texts := []string{s.Helm.Values, string(s.Helm.ValuesObject), string(encoded(s.Helm.Parameters))}
	for _, f := range files {
		result.inputs, texts = append(result.inputs, f.parameter, f.name, textDigest(f.text)), append(texts, f.text)
		if f.isEncrypted() {
			result.hasPlaceholders = true
			result.unchecked = append(result.unchecked, gitops.Unchecked{
				Message: fmt.Sprintf("The values of %s are encrypted, so placeholders stand for them.", f.name),
				Fix:     "To see what they do, decrypt the file and run `helm diff2 local`.",
			})
		}
	}
	result.part = func(ctx context.Context) (gitops.Part, error) {
		chart, err := s.toRender(ctx, located, folder)
		return gitops.Part{Chart: chart}, err
	}
	result.declares, err = s.chartMayDeclare(located, strings.Join(texts, "\n"))
	result.unsearched = !result.declares && located.NeedsDownload()
	return result, err
}

func (s *sourceOf) toRender(ctx context.Context, located gitops.Located, folder location) (_ *gitops.Chart, err error) {
	options := s.Helm
	if located, err = s.inRegistry(located); err != nil {
		return nil, err
	}
	if located, err = s.Repositories.WithSubcharts(located); err != nil {
		return nil, err
	}
	chart := &gitops.Chart{
		Source: located.Source, Resolved: located.Resolved, Release: cmp.Or(options.ReleaseName, s.app.Metadata.Name), Namespace: cmp.Or(options.Namespace, s.app.namespace()),
		APIVersions: options.APIVersions, SkipCRDs: options.SkipCRDs, SkipTests: options.SkipTests, SkipSchemaValidation: options.SkipSchemaValidation,
	}
	if chart.KubeVersion, err = kubeVersion(options.KubeVersion); err != nil {
		return nil, fmt.Errorf("helm.kubeVersion: %w", err)
	}
	if folder.repository == nil && s.namesFilesOfChart() {
		if folder.repository, err = s.Repositories.Unpacked(located); err != nil {
			return nil, err
		}
	}
	if chart.Inline, err = options.inline(s.app.keepsNulls); err != nil {
		return nil, err
	}
	chart.Values, err = s.values(ctx, folder)
	return chart, err
}

// inRegistry prepares a chart of a registry for Helm, which takes neither a digest nor any tag for a version.
func (s *sourceOf) inRegistry(located gitops.Located) (_ gitops.Located, err error) {
	if helm.Scheme(located.Source.Chart) != "oci" {
		return located, nil
	}
	if located.Source, err = s.Repositories.Pinned(located.Source); err != nil {
		return located, err
	}
	if mayBeNoChart := s.Chart == "" && !isSet(s.Helm); mayBeNoChart {
		if _, err := s.Repositories.Unpacked(located); err != nil {
			return located, fmt.Errorf("of OCI artifacts, only charts are pulled: %w", err)
		}
	}
	return located, nil
}

// kubeVersion drops a vendor's suffix, as Argo CD does.
func kubeVersion(written string) (string, error) {
	if written == "" {
		return "", nil
	}
	parsed, err := version.ParseGeneric(written)
	if err != nil {
		return "", err
	}
	return parsed.String(), nil
}
