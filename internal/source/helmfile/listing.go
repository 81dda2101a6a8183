package helmfile

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/parallel"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// outline is a release as `helmfile build` prints it.
type outline struct {
	release
	state state
	// environment is empty unless one was named.
	environment string
}

// List returns the releases in outline. That takes one run of helmfile for an environment, and none of Helm for a release.
func (o Options) List(ctx context.Context) source.Listing {
	type listed struct {
		releases []source.Release
		outlines []outline
		err      error
	}
	environments := o.environments()
	found := iter.Map(environments, func(environment *string) (l listed) {
		if !o.Lacks(o.Path) {
			l.releases, l.outlines, l.err = o.list(ctx, *environment)
		}
		return l
	})
	listing := source.Listing{Broken: map[string]error{}}
	var outlines []outline
	for i, l := range found {
		switch {
		case l.err != nil:
			listing.Broken[environments[i]] = inEnvironment(environments[i], errors.Join(l.err, o.Guard.Base.Lacking()))
			continue
		case !slices.ContainsFunc(l.releases, func(r source.Release) bool { return !r.Unselected }):
			listing.Empty = append(listing.Empty, environments[i])
		}
		listing.Releases, outlines = appendEnvironment(listing.Releases, l.releases, environments[i]), append(outlines, l.outlines...)
	}
	listing.Complete = func(ctx context.Context, positions []int) []source.Release {
		return o.complete(ctx, outlines, positions)
	}
	return listing
}

func (o Options) list(ctx context.Context, environment string) ([]source.Release, []outline, error) {
	// A release whose labels change neither comes nor goes, so all are listed.
	var all, selected []state
	err := parallel.All(
		func() (err error) { all, err = o.states(ctx, environment, nil); return err },
		func() (err error) {
			if len(o.Selectors) > 0 {
				selected, err = o.states(ctx, environment, o.Selectors)
			}
			return err
		})
	if err != nil {
		return nil, nil, err
	}
	if len(o.Selectors) == 0 {
		selected = all
	}
	isSelected, embedded := byID(selected), o.embedded(ctx, environment, selected)
	var outlines []outline
	releases, err := withNeeds(all, false, func(s state, r release) (source.Release, bool, error) {
		if !r.enabled(s) {
			return source.Release{}, false, nil
		}
		outlines = append(outlines, outline{release: r, state: s, environment: environment})
		named := r.named(s)
		named.Outline, named.Unselected, named.Chart = !r.absent(), isSelected[r.id()] == nil, r.localChart(s)
		if named.Err = r.checkPaths(s, o.Guard); named.Err == nil && named.Outline {
			named.Inputs = r.digest(s, embedded[r.id()], o.Guard.Base.Plain)
		}
		return named, true, nil
	})
	return releases, outlines, err
}

// states runs `helmfile build` with a cache of its own, as the charts that it seems to pull are not the real ones.
func (o Options) states(ctx context.Context, environment string, selectors []string, flags ...string) ([]state, error) {
	cache, err := o.Private()
	if err != nil {
		return nil, err
	}
	o.Guard.Own(cache)
	o.Selectors = selectors
	r := run{Options: o, environment: environment, offline: &offline{Listing: true, Cache: cache}, variables: []string{"HELMFILE_CACHE_HOME=" + cache}}
	return r.build(ctx, flags...)
}

func byID(states []state) map[string]*release {
	releases := map[string]*release{}
	for _, s := range states {
		for _, r := range s.Releases {
			releases[r.id()] = &r
		}
	}
	return releases
}

// embedded has helmfile evaluate the values that are templates. If that fails, the diff of each release tells why.
func (o Options) embedded(ctx context.Context, environment string, states []state) map[string][]any {
	var templated []outline
	for _, s := range states {
		for _, r := range s.Releases {
			if r.templated(s) && r.enabled(s) && !r.absent() && r.checkPaths(s, o.Guard) == nil {
				templated = append(templated, outline{release: r, state: s})
			}
		}
	}
	if len(templated) == 0 {
		return nil
	}
	states, _ = o.states(ctx, environment, selectors(templated), "--embed-values")
	evaluated, values := byID(states), map[string][]any{}
	for _, r := range templated {
		if found := evaluated[r.id()]; found != nil {
			values[r.id()] = found.Values
		}
	}
	return values
}

// selectors returns those that pick these releases, or none if a label cannot be written in one.
func selectors(outlines []outline) []string {
	var all []string
	writable := regexp.MustCompile(`^[\w./+-]+$`)
	for _, r := range outlines {
		name, namespace := cmp.Or(r.Labels["name"], r.Name), r.Labels["namespace"]
		if !writable.MatchString(name) {
			return nil
		}
		if selector := "name=" + name; writable.MatchString(namespace) {
			all = append(all, selector+",namespace="+namespace)
		} else {
			all = append(all, selector)
		}
	}
	return all
}
