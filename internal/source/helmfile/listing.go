package helmfile

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// outline is a release as `helmfile build` prints it.
type outline struct {
	release
	state state
	// environment is empty unless one was named.
	environment string
	// written is the digest of its settings and files, and evaluation what its values came to if that is not enough.
	written    string
	evaluation evaluation
}

// releaseKey tells the releases of a helmfile apart, and is the same on both sides.
type releaseKey struct{ environment, context, namespace, name string }

func (r outline) key() releaseKey {
	return releaseKey{environment: r.environment, context: r.context(r.state), namespace: r.Namespace, name: r.Name}
}

// keysOf returns those of the releases that helmfile heeds.
func keysOf(states []state, environment string) map[releaseKey]bool {
	keys := map[releaseKey]bool{}
	for _, s := range states {
		for _, r := range s.Releases {
			if r.enabled(s) {
				keys[outline{release: r, state: s, environment: environment}.key()] = true
			}
		}
	}
	return keys
}

// listed is one side of a pull request. Its releases and outlines go side by side.
type listed struct {
	Options
	releases  []source.Release
	outlines  []outline
	positions map[releaseKey]int
	broken    map[string]error
	empty     []string
}

// list takes one run of helmfile for each environment, another if values must be evaluated, and none of the real Helm.
func (o Options) list(ctx context.Context, at source.Checkout) listed {
	o.Checkout = at
	type found struct {
		releases []source.Release
		outlines []outline
		err      error
	}
	environments := o.environments()
	all := listed{Options: o, positions: map[releaseKey]int{}, broken: map[string]error{}}
	for i, f := range iter.Map(environments, func(environment *string) (f found) {
		f.releases, f.outlines, f.err = o.listEnvironment(ctx, *environment)
		return f
	}) {
		switch {
		case f.err != nil:
			all.broken[environments[i]] = inEnvironment(environments[i], errors.Join(f.err, o.Guard.Base.Lacking()))
		case !slices.ContainsFunc(f.releases, func(r source.Release) bool { return !r.Unselected }):
			all.empty = append(all.empty, environments[i])
		}
		all.releases, all.outlines = appendEnvironment(all.releases, f.releases, environments[i]), append(all.outlines, f.outlines...)
	}
	for i, r := range all.outlines {
		all.positions[r.key()] = i
	}
	return all
}

func (o Options) listEnvironment(ctx context.Context, environment string) ([]source.Release, []outline, error) {
	if o.Lacks(o.Path) {
		return nil, nil, nil
	}
	for _, file := range o.ValuesFiles {
		if err := checkout.RefusePipe(file); err != nil {
			return nil, nil, err
		}
	}
	// A release whose labels change neither comes nor goes, so all are listed.
	var all, selected []state
	err := parallel.All(
		func() (err error) { all, err = o.allStates(ctx, environment); return err },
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
	isSelected := keysOf(selected, environment)
	var outlines []outline
	releases, err := withNeeds(all, false, func(s state, r release) (source.Release, bool, error) {
		if !r.enabled(s) {
			return source.Release{}, false, nil
		}
		one, named := outline{release: r, state: s, environment: environment}, r.named(s)
		named.Outline, named.Unselected, named.Chart = !r.absent(), !isSelected[one.key()], r.localChart(s)
		if named.Err = cmp.Or(r.checkPaths(s, o.Guard), o.checkReadsTheBase(s, r)); named.Err == nil && named.Outline {
			one.written = r.digest(s, o.Guard.Base)
		}
		named.Inputs, outlines = one.written, append(outlines, one)
		return named, true, nil
	})
	if err != nil {
		return nil, nil, blame.OnFiles(err)
	}
	o.addEvaluations(ctx, releases, outlines)
	return releases, outlines, nil
}

// addEvaluations adds to the inputs of the releases what their values come to. Where helmfile fails, they have no inputs.
func (o Options) addEvaluations(ctx context.Context, releases []source.Release, outlines []outline) {
	var positions []int
	var wanted []outline
	for i, r := range outlines {
		if r.written != "" && !releases[i].Unselected && r.needsEvaluation() {
			positions, wanted = append(positions, i), append(wanted, r)
		}
	}
	for j, evaluated := range o.evaluate(ctx, wanted) {
		i := positions[j]
		outlines[i].evaluation, releases[i].Inputs = evaluated, ""
		if evaluated.err == nil {
			releases[i].Inputs = outlines[i].written + " " + evaluated.digest
		}
	}
}

// listingRun has a cache of its own, as the charts that it seems to pull are not the real ones.
func (o Options) listingRun(environment string, selectors []string) (run, error) {
	cache, err := o.Private()
	if err != nil {
		return run{}, err
	}
	o.Guard.Own(cache)
	o.Selectors = selectors
	return run{
		Options: o, environment: environment, offline: &offline{Listing: true, Cache: cache},
		variables: append(o.variablesAtBase(), "HELMFILE_CACHE_HOME="+cache),
	}, nil
}

func (o Options) states(ctx context.Context, environment string, selectors []string) ([]state, error) {
	r, err := o.listingRun(environment, selectors)
	if err != nil {
		return nil, err
	}
	return r.build(ctx)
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
