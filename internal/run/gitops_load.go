package run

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
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

// loadDeclared is load for what Flux or Argo CD deploys.
func (p *Planner) loadDeclared(ctx context.Context, u Upgrade, known *secrets.Set) (side.Loaded, error) {
	entry := u.Declared
	known.Add(entry.Secrets...)
	if entry.Unrenderable != nil {
		return side.Loaded{}, entry.Unrenderable
	}
	parts, err := entry.Parts(ctx)
	if err != nil {
		return side.Loaded{}, err
	}
	loaded := side.Loaded{Spec: u.Spec, Sync: &side.Sync{Arrange: entry.Arrange}}
	resolved := slices.Clone(entry.Notes)
	for _, part := range parts {
		if part.Chart == nil {
			loaded.Sync.Parts = append(loaded.Sync.Parts, side.Part{Manifests: part.Manifests})
			resolved = append(resolved, part.Resolved...)
			continue
		}
		chart, err := p.loadDeclaredChart(u, part.Chart, known)
		if err != nil {
			return side.Loaded{}, err
		}
		if asked := part.Chart.Source; isRange(asked) {
			edition := chart.Chart.Edition()
			resolved = append(resolved, fmt.Sprintf("The version %s of the chart %s has resolved to %s.", cmp.Or(asked.Version, "*"), edition.Name, edition.Version))
		}
		resolved = append(resolved, part.Chart.Resolved...)
		if entry.Rules.Release != nil {
			loaded = chart
			break
		}
		loaded.Sync.Parts = append(loaded.Sync.Parts, side.Part{
			Chart: &chart, Release: part.Chart.Release, Namespace: part.Chart.Namespace, SkipCRDs: part.Chart.SkipCRDs, SkipTests: part.Chart.SkipTests,
		})
	}
	for _, unchecked := range entry.Unchecked {
		loaded.Unchecked = append(loaded.Unchecked, side.Unchecked(unchecked))
	}
	loaded.Resolved = resolved
	return loaded, nil
}

func isRange(source helm.Source) bool {
	_, inexact := semver.StrictNewVersion(strings.TrimPrefix(source.Version, "v"))
	pinned := strings.Contains(source.Chart, "@sha256:") || filepath.IsAbs(source.Chart) && source.Version == ""
	return inexact != nil && !pinned
}

func (p *Planner) loadDeclaredChart(u Upgrade, chart *gitops.Chart, known *secrets.Set) (loaded side.Loaded, err error) {
	in := p.invocation(deployersHelm(), u.Target)
	loaded = side.Loaded{Spec: u.Spec, PostRender: chart.PostRender, PostRendersHooks: chart.PostRendersHooks}
	loaded.Source, loaded.KubeVersion = chart.Source, cmp.Or(chart.KubeVersion, u.Spec.KubeVersion)
	loaded.APIVersions = slices.Concat(u.Spec.APIVersions, chart.APIVersions)
	preserves := u.Declared.Rules.Release != nil && u.Declared.Rules.Release.PreserveValues
	loaded.Options = helm.Options{
		Invocation: in, ResetValues: !preserves, ReuseValues: preserves, SkipSchemaValidation: chart.SkipSchemaValidation, BuildMetadata: chart.BuildMetadata,
	}
	known.Add(chart.Source.Password)
	loaded.Merged, err = p.declaredValues(in, chart)
	if known.AddCredentials(loaded.Merged); err != nil {
		return loaded, err
	}
	// What is downloaded is the same for both sides, so that a range resolves once.
	var origin Origin
	if filepath.IsAbs(chart.Source.Chart) {
		origin = Origin{atBase: u.Origin.atBase, inCopy: true}
	}
	if loaded.Chart, err = p.chart(in, chart.Source, origin); err != nil {
		return loaded, withStandInHint(err, chart.Source)
	}
	known.AddPublic(loaded.Chart.OwnTexts()...)
	if chart.DigestAsMetadata && helm.Scheme(chart.Source.Chart) == "oci" {
		digest, err := v4.New(in.Settings).Digest(chart.Source, loaded.Chart.Edition().Version)
		if err != nil {
			return loaded, fmt.Errorf("cannot read the digest of %s, which Flux puts into its version: %w", chart.Source.Chart, err)
		}
		loaded.Options.BuildMetadata = digest[:min(12, len(digest))]
	}
	loaded.Options.Defaults, err = p.declaredDefaults(in, chart, loaded.Chart)
	return loaded, err
}

// deployersHelm stands for the one inside Flux and Argo CD, which is not the one that calls the plugin.
func deployersHelm() helm.Version { return helm.BuiltIn(4) }

func withStandInHint(err error, source helm.Source) error {
	if filepath.IsAbs(source.Chart) {
		return err
	}
	return fmt.Errorf("%w\nIf you have a copy, pass --source %s=PATH", err, gitops.Redacted(cmp.Or(source.Repo, source.Chart)))
}

func (p *Planner) declaredValues(in helm.Invocation, chart *gitops.Chart) (map[string]any, error) {
	// No file has this name, as all are absolute.
	const inline = "inline values"
	values := chart.Values
	values.Files = append(slices.Clip(values.Files), inline)
	return values.Merge(p.sdk(in), func(name string) ([]byte, error) {
		switch {
		case name == inline:
			return json.Marshal(helm.CopyValues(chart.Inline))
		case !filepath.IsAbs(name):
			return nil, fmt.Errorf("refused %s, which only a plugin could read", gitops.Redacted(name))
		}
		return os.ReadFile(name)
	})
}

// declaredDefaults returns what replaces the chart's values.yaml, or nil.
func (p *Planner) declaredDefaults(in helm.Invocation, declared *gitops.Chart, chart *helm.Chart) (map[string]any, error) {
	if len(declared.DefaultsFiles) == 0 {
		return nil, nil
	}
	return helm.Values{Files: declared.DefaultsFiles}.Merge(p.sdk(in), func(name string) ([]byte, error) {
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
