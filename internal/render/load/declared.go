package load

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Declared is an input whose source has worked out its charts and values, as those for Flux and Argo CD do.
type Declared struct {
	// Parts works out what to render, which may take a clone or a build. Unrenderable says why there are none.
	Parts        func(context.Context) ([]Part, error)
	Unrenderable error
	// AsRelease says that its one chart becomes a Helm release. Otherwise the objects of all parts are joined, and
	// passed through Arrange if that is set.
	AsRelease bool
	Arrange   func([]*manifest.Object) []*manifest.Object
	// ReuseValues is Helm's flag.
	ReuseValues bool
	// Secrets are the values that came from Secrets.
	Secrets []string
	// Unchecked and Resolved are passed on to the side.
	Unchecked []side.Unchecked
	Resolved  []string
}

// Part is a chart, or else a stream of manifests.
type Part struct {
	Chart     *Chart
	Manifests string
	// Resolved says what the ranges of the charts have come to that the manifests were made of.
	Resolved []string
}

// Chart is one to render.
type Chart struct {
	// Source has the absolute path of a folder, or a reference. Its version may be a range.
	Source helm.Source
	// Resolved says what the ranges of its subcharts have come to.
	Resolved []string
	// Release and Namespace are what the templates see.
	Release, Namespace string
	// Inline values come after the files of Values, and before its --set flags. Paths are absolute, and have been checked.
	Values helm.Values
	Inline map[string]any
	// DefaultsFiles, by their paths in the chart or by absolute ones, replace its values.yaml. Those that are missing are an error unless MayLackDefaults.
	DefaultsFiles   []string
	MayLackDefaults bool
	// BuildMetadata, if it is set, becomes that of the chart's version. With DigestAsMetadata, the start of its OCI digest does.
	BuildMetadata    string
	DigestAsMetadata bool

	KubeVersion                               string
	APIVersions                               []string
	SkipCRDs, SkipTests, SkipSchemaValidation bool
	// PostRender, if it is set, rewrites the manifest, and the hooks too with PostRendersHooks.
	PostRender       func(stream string) (string, error)
	PostRendersHooks bool
}

func (l *Loader) declared(ctx context.Context, in helm.Invocation, input Input, known *secrets.Set) (side.Loaded, error) {
	declared := input.Declared
	known.Add(declared.Secrets...)
	if declared.Unrenderable != nil {
		return side.Loaded{}, blame.OnFiles(declared.Unrenderable)
	}
	parts, err := declared.Parts(ctx)
	if err != nil {
		return side.Loaded{}, blame.OnFiles(err)
	}
	loaded := side.Loaded{Spec: input.Spec, Sync: &side.Sync{Arrange: declared.Arrange}}
	resolved := slices.Clone(declared.Resolved)
	for _, part := range parts {
		if part.Chart == nil {
			loaded.Sync.Parts = append(loaded.Sync.Parts, side.Part{Manifests: part.Manifests})
			resolved = append(resolved, part.Resolved...)
			continue
		}
		chart, err := l.declaredChart(in, input, part.Chart, known)
		if err != nil {
			return side.Loaded{}, err
		}
		resolved = slices.Concat(resolved, rangeOf(chart), part.Chart.Resolved)
		if declared.AsRelease {
			loaded = chart
			break
		}
		loaded.Sync.Parts = append(loaded.Sync.Parts, side.Part{
			Chart: &chart, Release: part.Chart.Release, Namespace: part.Chart.Namespace, SkipCRDs: part.Chart.SkipCRDs, SkipTests: part.Chart.SkipTests,
			Template: side.Template{KubeVersion: part.Chart.KubeVersion, APIVersions: part.Chart.APIVersions},
		})
	}
	loaded.Unchecked, loaded.Resolved = declared.Unchecked, resolved
	return loaded, nil
}

// Ranges says what each version range has resolved to that the charts were asked for by.
func Ranges(loaded side.Loaded) []string {
	if len(loaded.Resolved) > 0 || loaded.Chart == nil {
		return loaded.Resolved
	}
	return rangeOf(loaded)
}

func rangeOf(loaded side.Loaded) []string {
	if !isRange(loaded.Source) {
		return nil
	}
	edition := loaded.Chart.Edition()
	return []string{fmt.Sprintf("The version %s of the chart %s has resolved to %s.", cmp.Or(loaded.Source.Version, "*"), edition.Name, edition.Version)}
}

func isRange(source helm.Source) bool {
	_, inexact := semver.StrictNewVersion(strings.TrimPrefix(source.Version, "v"))
	namesOneChart := filepath.IsAbs(source.Chart) || strings.HasSuffix(source.Chart, ".tgz")
	pinned := strings.Contains(source.Chart, "@sha256:") || namesOneChart && source.Version == ""
	return inexact != nil && !pinned
}

func (l *Loader) declaredChart(in helm.Invocation, input Input, chart *Chart, known *secrets.Set) (loaded side.Loaded, err error) {
	loaded = side.Loaded{Spec: input.Spec, PostRender: chart.PostRender, PostRendersHooks: chart.PostRendersHooks}
	loaded.Source, loaded.KubeVersion = chart.Source, cmp.Or(chart.KubeVersion, input.KubeVersion)
	loaded.APIVersions = slices.Concat(input.APIVersions, chart.APIVersions)
	reuses := input.Declared.ReuseValues
	loaded.Options = helm.Options{
		Invocation: in, ResetValues: !reuses, ReuseValues: reuses, SkipSchemaValidation: chart.SkipSchemaValidation, BuildMetadata: chart.BuildMetadata,
	}
	known.Add(chart.Source.Password)
	loaded.Merged, err = l.declaredValues(in, chart)
	if known.AddCredentials(loaded.Merged); err != nil {
		return loaded, blame.OnFiles(err)
	}
	// What is downloaded is the same for both sides, so that a range resolves once.
	var origin Origin
	if filepath.IsAbs(chart.Source.Chart) {
		origin = Origin{Base: input.Origin.Base, inCopy: true}
	}
	if loaded.Chart, err = l.chart(in, chart.Source, origin); err != nil {
		return loaded, withStandInHint(err, chart.Source)
	}
	known.AddPublic(loaded.Chart.OwnTexts()...)
	if chart.DigestAsMetadata && helm.Scheme(chart.Source.Chart) == "oci" {
		digest, err := v4.New(in.Settings).Digest(chart.Source, loaded.Chart.Edition().Version)
		if err != nil {
			return loaded, blame.OnAccess(fmt.Errorf("cannot read the digest of %s, which Flux puts into its version: %w", chart.Source.Chart, err))
		}
		loaded.Options.BuildMetadata = digest[:min(12, len(digest))]
	}
	loaded.Options.Defaults, err = l.declaredDefaults(in, chart, loaded.Chart)
	return loaded, blame.OnFiles(err)
}

func withStandInHint(err error, source helm.Source) error {
	if filepath.IsAbs(source.Chart) {
		return err
	}
	return fmt.Errorf("%w\nIf you have a copy, pass --source %s=PATH", err, repo.Redacted(cmp.Or(source.Repo, source.Chart)))
}

func (l *Loader) declaredValues(in helm.Invocation, chart *Chart) (map[string]any, error) {
	// No file has this name, as all are absolute.
	const inline = "inline values"
	values := chart.Values
	values.Files = append(slices.Clip(values.Files), inline)
	return values.Merge(l.sdk(in), func(name string) ([]byte, error) {
		switch {
		case name == inline:
			return json.Marshal(helm.CopyValues(chart.Inline))
		case !filepath.IsAbs(name):
			return nil, blame.OnAccess(fmt.Errorf("refused %s, which only a plugin could read", repo.Redacted(name)))
		}
		return os.ReadFile(name)
	})
}

// declaredDefaults returns what replaces the chart's values.yaml, or nil.
func (l *Loader) declaredDefaults(in helm.Invocation, declared *Chart, chart *helm.Chart) (map[string]any, error) {
	if len(declared.DefaultsFiles) == 0 {
		return nil, nil
	}
	return helm.Values{Files: declared.DefaultsFiles}.Merge(l.sdk(in), func(name string) ([]byte, error) {
		read := chart.File
		if filepath.IsAbs(name) {
			read = os.ReadFile
		}
		data, err := read(name)
		if errors.Is(err, fs.ErrNotExist) && declared.MayLackDefaults {
			return nil, nil
		}
		return data, err
	})
}
