package helmfile

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/source"
)

// complete has helmfile diff some of the releases, in one run for each environment.
func (o Options) complete(ctx context.Context, outlines []outline, positions []int) []source.Release {
	whole := make([]source.Release, len(positions))
	iter.ForEach(o.environments(), func(environment *string) {
		var places []int
		var wanted []outline
		for i, position := range positions {
			r := outlines[position]
			if r.environment != *environment {
				continue
			}
			if simple, isSimple := o.simple(r); isSimple {
				whole[i] = simple
			} else if err := r.checkChart(r.state, o.Guard); err != nil {
				whole[i] = r.failed(err)
			} else {
				places, wanted = append(places, i), append(wanted, r)
			}
		}
		for i, release := range halving(ctx, wanted, o.diffTogether, outline.failed) {
			whole[places[i]] = release
		}
	})
	return whole
}

func (r outline) failed(err error) source.Release {
	named := r.named(r.state)
	named.Environment, named.Err = r.environment, err
	return named
}

// halving halves a run of helmfile that fails, so that one release's error hides no other.
func halving[Result any](
	ctx context.Context, wanted []outline, together func(context.Context, []outline) ([]Result, error), failed func(outline, error) Result,
) []Result {
	if len(wanted) == 0 {
		return nil
	}
	results, err := together(ctx, wanted)
	switch {
	case err == nil:
		return results
	case len(wanted) == 1:
		return []Result{failed(wanted[0], err)}
	}
	return slices.Concat(halving(ctx, wanted[:len(wanted)/2], together, failed), halving(ctx, wanted[len(wanted)/2:], together, failed))
}

func (o Options) diffTogether(ctx context.Context, wanted []outline) ([]source.Release, error) {
	o.Selectors = selectors(wanted)
	r := run{Options: o.withHelmOf(mapped(wanted, func(r outline) state { return r.state })), environment: wanted[0].environment, offline: &offline{}, variables: o.variablesAtBase()}
	for _, release := range wanted {
		r.offline.Registries = r.offline.Registries || strings.HasPrefix(release.Chart, "oci://")
		for _, repo := range release.repositories(release.state) {
			r.offline.Repositories, r.offline.Registries = append(r.offline.Repositories, repo.Name), r.offline.Registries || repo.OCI
		}
	}
	// The base may mean another repository by the same name.
	var ownRepositories []string
	if o.Base != nil && slices.ContainsFunc(wanted, o.addsRepository) {
		dir, err := o.Private()
		if err != nil {
			return nil, err
		}
		o.Guard.Own(dir)
		config := filepath.Join(dir, "repositories.yaml")
		r.variables = append(r.variables, "HELM_REPOSITORY_CONFIG="+config, "HELM_REPOSITORY_CACHE="+dir)
		ownRepositories = []string{"--repository-config", config, "--repository-cache", dir}
	}
	calls, err := r.diff(ctx)
	if err != nil {
		return nil, err
	}
	releases := make([]source.Release, len(wanted))
	for i, release := range wanted {
		if releases[i], _, err = release.join(release.state, calls); err != nil {
			return nil, err
		}
		releases[i] = o.asSynced(release.state, release.release, releases[i])
		releases[i].Environment = release.environment
		o.noteResolved(release.state, release.release, releases[i].Args)
		if o.addsRepository(release) {
			releases[i].Args = append(releases[i].Args, ownRepositories...)
		}
	}
	return releases, nil
}

func (o Options) addsRepository(r outline) bool {
	skips := o.SkipDeps || r.state.Defaults.SkipDeps || r.state.Defaults.SkipRefresh
	return !skips && slices.ContainsFunc(r.repositories(r.state), func(repo repository) bool { return !repo.OCI })
}
