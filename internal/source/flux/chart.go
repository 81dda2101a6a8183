package flux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

// chart is that of a HelmRelease.
type chart struct {
	gitops.Chart
	found           gitops.Located
	followsRevision bool
	// valuesFiles are those of a HelmChart that is an object of its own.
	valuesFiles []string
	// missing says that a stand-in lacks it.
	missing error
	// clone, if it is set, gives all of the above but followsRevision.
	clone func(context.Context) (chart, error)
}

// fetch gets the repository and the subcharts that a chart in git needs.
func (r *reading) fetch(ctx context.Context, c chart) (_ gitops.Chart, err error) {
	if c.clone != nil {
		c, err = c.clone(ctx)
	}
	if err == nil {
		c.found, err = r.Repositories.WithSubcharts(c.found)
	}
	c.Source = c.found.Source
	return c.Chart, cmp.Or(c.missing, err)
}

// chartFinder follows a HelmRelease to its chart.
type chartFinder struct{ *view }

func (v chartFinder) chart(ctx context.Context, o *object, spec releaseSpec) (chart, error) {
	if (spec.Chart == nil) == (spec.ChartRef == nil) {
		return chart{}, fmt.Errorf("%s must have one of chart and chartRef", o.key)
	}
	if spec.Chart != nil {
		return v.helmChart(ctx, o.key, spec.Chart.Spec.SourceRef.from(o.key), spec.Chart.Spec)
	}
	switch k := spec.ChartRef.from(o.key); k.kind {
	case kindOCIRepository:
		return v.ociChart(ctx, k)
	case kindExternalArtifact:
		return v.helmChart(ctx, o.key, k, chartSpec{Chart: ".", ReconcileStrategy: byRevision})
	case kindHelmChart:
		declared, err := v.find(ctx, k)
		if declared == nil {
			return chart{}, cmp.Or(err, v.missing(k))
		}
		v.add(declared.taint)
		template, err := specOf[chartSpec](declared)
		if err != nil {
			return chart{}, err
		}
		c, err := v.helmChart(ctx, o.key, template.SourceRef.from(k), template)
		c.valuesFiles = template.ValuesFiles
		return c, err
	}
	return chart{}, fmt.Errorf("the chartRef of %s has the kind %q; write OCIRepository, HelmChart or ExternalArtifact", o.key, spec.ChartRef.Kind)
}

const byRevision = "Revision"

func (v chartFinder) ociChart(ctx context.Context, k key) (chart, error) {
	spec, err := v.source(ctx, k)
	if err != nil {
		return chart{}, err
	}
	// A tag has _ where a version has +.
	version := cmp.Or(spec.Ref.Semver, strings.ReplaceAll(spec.Ref.Tag, "_", "+"))
	if spec.Ref.SemverFilter != "" && spec.Ref.Digest == "" {
		v.uncheck("Pin ref.tag to be sure.", "The range of %s is resolved without its semverFilter.", k)
	}
	c := v.inRepository(spec, "", version)
	source := &c.found.Source
	c.followsRevision, c.DigestAsMetadata = true, strings.HasPrefix(source.Chart, "oci://")
	if c.DigestAsMetadata {
		if spec.Ref.Digest != "" {
			source.Chart, source.Version = source.Chart+"@"+spec.Ref.Digest, ""
		} else if version == "" {
			v.uncheck("Set ref.tag or ref.semver.", "%s means the tag latest, for which its highest version stands.", k)
		}
	}
	return c, nil
}

func (v chartFinder) inRepository(spec sourceSpec, name, version string) chart {
	found, err := v.Repositories.Chart(spec.URL, name, version)
	v.inputs = append(v.inputs, found.Inputs)
	v.add(taint{unchecked: found.Unchecked})
	found.Source.PlainHTTP = spec.Insecure
	return chart{found: found, missing: err}
}

func (v chartFinder) helmChart(ctx context.Context, release, source key, spec chartSpec) (chart, error) {
	v.addInput(spec)
	if spec.Chart == "" {
		return chart{}, fmt.Errorf("%s names no chart", release)
	}
	if source.kind == kindHelmRepository {
		repository, err := v.source(ctx, source)
		if err != nil {
			return chart{}, err
		}
		c := v.inRepository(repository, spec.Chart, cmp.Or(spec.Version, "*"))
		c.DefaultsFiles, c.MayLackDefaults = spec.ValuesFiles, spec.IgnoreMissingValuesFiles
		return c, nil
	}
	result := chart{followsRevision: spec.ReconcileStrategy == byRevision}
	if source.kind == kindGitRepository {
		git, onDisk, err := v.gitSource(ctx, source)
		if err != nil {
			return result, err
		}
		// One clone serves both sides, so the GitRepository stands for the chart. A range is resolved now, to be told.
		if onDisk == nil && len(git.Include) == 0 && git.Ref.Semver == "" {
			result.clone = func(ctx context.Context) (chart, error) {
				return chartFinder{v.reading.view(v.known)}.inArtifact(ctx, source, spec)
			}
			return result, nil
		}
	}
	c, err := v.inArtifact(ctx, source, spec)
	c.followsRevision = result.followsRevision
	return c, err
}

// inArtifact returns a chart that is a path of a source. Its valuesFiles count from the top of that.
func (v chartFinder) inArtifact(ctx context.Context, source key, spec chartSpec) (chart, error) {
	a, err := v.open(ctx, source, nil)
	if err != nil {
		return chart{}, err
	}
	found, err := v.chartOf(a, fromTop(spec.Chart))
	v.inputs = append(v.inputs, found.Inputs)
	if err != nil {
		return chart{}, fmt.Errorf("cannot read the chart %s of %s: %w", spec.Chart, a.name, err)
	}
	v.add(taint{unchecked: found.Unchecked})
	c := chart{found: found}
	for _, name := range spec.ValuesFiles {
		content, err := fs.ReadFile(a.files, fromTop(name))
		if errors.Is(err, fs.ErrNotExist) && spec.IgnoreMissingValuesFiles {
			continue
		} else if err != nil {
			return c, fmt.Errorf("cannot read one of valuesFiles, which count from the top of %s: %w", a.name, err)
		}
		at, _ := a.repository.Path(fromTop(name)) // It has just been read.
		c.DefaultsFiles, v.inputs = append(c.DefaultsFiles, at), append(v.inputs, digestOf(string(content)))
	}
	if spec.ReconcileStrategy == byRevision {
		c.BuildMetadata = v.revisionOf(ctx, a)
		v.inputs = append(v.inputs, c.BuildMetadata)
	}
	// valuesFiles adds a count that only Flux knows.
	if c.BuildMetadata != "" && len(spec.ValuesFiles) > 0 {
		c.BuildMetadata += ".1"
	}
	return c, nil
}

// revisionOf returns the start of an artifact's commit, if it has one. Zeros stand for a commit that is still to be made.
func (r *reading) revisionOf(ctx context.Context, a *artifact) string {
	const digits = 12
	commit := a.commit
	if a.repository == r.own {
		commit, _ = r.revisions.Get(r.own.Root, func() (string, error) {
			if r.own.Commit != "" || checkout.Root(r.own.Root) == "" {
				return r.own.Commit, nil
			}
			if head, err := checkout.Head(ctx, r.own.Root); err == nil && checkout.IsCommitted(ctx, r.own.Root) {
				return head, nil
			}
			return strings.Repeat("0", digits), nil
		})
	}
	return commit[:min(len(commit), digits)]
}

// chartOf returns a chart as Flux finds it in an artifact: a private copy, if the source leaves out some of its files.
func (r *reading) chartOf(a *artifact, name string) (gitops.Located, error) {
	return a.charts.Get(name, func() (gitops.Located, error) {
		found, err := r.Repositories.ChartIn(a.repository, name)
		files, isFiltered := a.files.(*unignored)
		if err != nil || !isFiltered {
			return found, err
		}
		isLeftOut := func(path string) bool {
			name, _ := filepath.Rel(a.repository.Root, path) // Both are absolute.
			return files.hides(filepath.ToSlash(name))
		}
		if !found.Files.HasAny(isLeftOut) {
			return found, nil
		}
		for _, needed := range []string{name, path.Join(name, "Chart.yaml")} {
			if _, err := files.Stat(needed); err != nil {
				return gitops.Located{}, err
			}
		}
		scratch, err := r.Repositories.Scratch()
		if err != nil {
			return found, err
		}
		copied, err := found.Files.CopyWithout(scratch.Root, isLeftOut)
		if err != nil {
			return found, err
		}
		return r.Repositories.ChartIn(scratch, filepath.ToSlash(strings.TrimPrefix(copied, scratch.Root)))
	})
}
