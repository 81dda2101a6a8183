package helmfile

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/source"
)

// join gives each release the call that helmfile made for it. With selectors, a release may need one
// that is left out.
func (o Options) join(states []state, calls []call, selected bool) ([]source.Release, error) {
	releases, err := withNeeds(states, selected, func(s state, r release) (source.Release, bool, error) {
		joined, planned, err := r.join(s, calls)
		o.noteResolved(s, r, joined.Args)
		if !planned || r.absent() {
			return joined, planned, err
		}
		// With --dry-run, they are all that is known of the cluster's.
		if !o.NeedsKubeVersion {
			joined.Args = r.withoutAPIVersions(s, joined.Args)
		}
		joined = o.asSynced(s, r, joined)
		return joined, planned, err
	})
	// A release that helmfile diffs and this list lacks would be a change that nobody hears of.
	if i := slices.IndexFunc(calls, func(c call) bool { return !c.joined }); i >= 0 && err == nil {
		return nil, fmt.Errorf("helmfile diffs the release %s, but `helmfile build` does not list it", calls[i].Name)
	}
	return releases, err
}

// withNeeds returns what convert makes of each release that helmfile heeds.
func withNeeds(states []state, selected bool, convert func(state, release) (converted source.Release, planned bool, err error)) ([]source.Release, error) {
	var releases []source.Release
	// previous is where the last file starts that has any release.
	previous := 0
	for _, s := range states {
		first, positions := len(releases), map[string]int{}
		var needs [][]string
		for _, r := range s.Releases {
			joined, planned, err := convert(s, r)
			if err != nil {
				return nil, err
			}
			if positions[r.id()] = -1; !planned {
				continue
			}
			// All of the file before is deployed first, and that needs the one before it.
			for earlier := previous; earlier < first; earlier++ {
				joined.Needs = append(joined.Needs, earlier)
			}
			positions[r.id()], releases, needs = len(releases), append(releases, joined), append(needs, r.Needs)
		}
		if len(releases) > first {
			previous = first
		}
		for i, names := range needs {
			for _, name := range names {
				position, known := positions[name]
				if !known && !selected {
					return nil, &source.UnknownNeedError{Release: releases[first+i].Name, Need: name}
				}
				if known && position >= 0 {
					releases[first+i].Needs = append(releases[first+i].Needs, position)
				}
			}
		}
	}
	return releases, nil
}

func (r release) join(s state, calls []call) (joined source.Release, planned bool, err error) {
	if r.absent() {
		return r.named(s), r.enabled(s), nil
	}
	i := r.callAmong(s, calls)
	if i < 0 && r.enabled(s) {
		return joined, false, fmt.Errorf("helmfile lists the release %s, but did not diff it", r.id())
	}
	if i < 0 {
		return joined, false, nil
	}
	calls[i].joined = true
	joined = source.Release{
		Name: r.Name, Chart: calls[i].Chart, Dir: calls[i].Dir, Args: slices.Concat(r.syncArguments(s, calls[i].Flags), r.suppressFlags()),
		Fetched: r.localChart(s) == "" && filepath.IsAbs(calls[i].Chart), BuildsDependencies: calls[i].BuildsDependencies,
	}
	return joined, true, nil
}

// callAmong returns the position of the release's call, or -1. Two files may each have a release of one name, for two clusters.
func (r release) callAmong(s state, calls []call) int {
	var namesakes []int
	for i, c := range calls {
		if c.joined || c.Name != r.Name || c.flag("--namespace") != r.Namespace {
			continue
		}
		if c.flag("--kube-context") == r.context(s) {
			return i
		}
		namesakes = append(namesakes, i)
	}
	// helmDefaults.args may give all releases of a file another context.
	if len(namesakes) == 1 && r.enabled(s) && len(s.Defaults.Args) > 0 {
		return namesakes[0]
	}
	return -1
}

// named returns the release with no more than it takes to tell it from others, or to uninstall it.
func (r release) named(s state) source.Release {
	return source.Release{
		Name: r.Name, Absent: r.absent(), Dir: s.dir, Args: slices.Concat(r.uninstallFlags(s), r.suppressFlags()), Wrapper: r.syncSettings(s),
	}
}
