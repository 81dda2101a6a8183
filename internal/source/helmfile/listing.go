package helmfile

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// outline is a release as `helmfile build` prints it.
type outline struct {
	release
	state state
	// environment is empty unless one was named.
	environment string
}

// sideListing is one environment on one side of a pull request. Its two lists go side by side.
type sideListing struct {
	releases []source.Release
	outlines []outline
	err      error
}

// List returns the releases of both sides in outline. That takes one run of helmfile for each side of an environment,
// another if values are templates, and none of Helm for a release.
func (o Options) List(ctx context.Context, head, base source.Checkout) (headListing, baseListing source.Listing) {
	environments := o.environments()
	heads, bases := make([]sideListing, len(environments)), make([]sideListing, len(environments))
	iter.ForEachIdx(environments, func(i int, environment *string) {
		_ = parallel.All(
			func() error { heads[i] = o.at(head).listSide(ctx, *environment); return nil },
			func() error { bases[i] = o.at(base).listSide(ctx, *environment); return nil })
	})
	return o.at(head).joined(heads), o.at(base).joined(bases)
}

func (o Options) at(checkout source.Checkout) Options {
	o.Checkout = checkout
	return o
}

func (o Options) joined(found []sideListing) source.Listing {
	listing := source.Listing{Broken: map[string]error{}}
	var outlines []outline
	for i, environment := range o.environments() {
		l := found[i]
		switch {
		case l.err != nil:
			listing.Broken[environment] = inEnvironment(environment, errors.Join(l.err, o.Guard.Base.Lacking()))
		case !slices.ContainsFunc(l.releases, func(r source.Release) bool { return !r.Unselected }):
			listing.Empty = append(listing.Empty, environment)
		}
		listing.Releases, outlines = appendEnvironment(listing.Releases, l.releases, environment), append(outlines, l.outlines...)
	}
	listing.Complete = func(ctx context.Context, positions []int) []source.Release {
		return o.complete(ctx, outlines, positions)
	}
	return listing
}

func (o Options) listSide(ctx context.Context, environment string) sideListing {
	if o.Lacks(o.Path) {
		return sideListing{}
	}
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
		return sideListing{err: err}
	}
	if len(o.Selectors) == 0 {
		selected = all
	}
	isSelected := idsOf(selected)
	var outlines []outline
	releases, err := withNeeds(all, false, func(s state, r release) (source.Release, bool, error) {
		if !r.enabled(s) {
			return source.Release{}, false, nil
		}
		outlines = append(outlines, outline{release: r, state: s, environment: environment})
		named := r.named(s)
		named.Outline, named.Unselected, named.Chart = !r.absent(), !isSelected[r.id()], r.localChart(s)
		if named.Err = cmp.Or(r.checkPaths(s, o.Guard), o.checkReadsTheBase(s, r)); named.Err == nil && named.Outline {
			named.Inputs = r.digest(s, o.Guard.Base.Plain)
		}
		return named, true, nil
	})
	if err != nil {
		return sideListing{err: err}
	}
	o.addEvaluatedValues(ctx, releases, outlines)
	return sideListing{releases: releases, outlines: outlines}
}

// states runs `helmfile build` with a cache of its own, as the charts that it seems to pull are not the real ones.
func (o Options) states(ctx context.Context, environment string, selectors []string, flags ...string) ([]state, error) {
	cache, err := o.Private()
	if err != nil {
		return nil, err
	}
	o.Guard.Own(cache)
	o.Selectors = selectors
	r := run{Options: o, environment: environment, offline: &offline{Listing: true, Cache: cache}}
	r.variables = append(o.variablesAtBase(), "HELMFILE_CACHE_HOME="+cache)
	return r.build(ctx, flags...)
}

func idsOf(states []state) map[string]bool {
	ids := map[string]bool{}
	for _, s := range states {
		for _, r := range s.Releases {
			ids[r.id()] = true
		}
	}
	return ids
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
