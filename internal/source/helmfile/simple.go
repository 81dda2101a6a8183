package helmfile

import (
	"errors"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-diff2/helm-diff2/internal/source"
)

// A run of helmfile takes longer than the render of a chart. So the call for a simple release is worked out here:
// one that has a chart, a version and values as they are written, and no setting but these, which no diff is given.
func deployOnlyKeys() []string {
	return slices.Concat(syncKeys(), idleKeys(), []string{"kubeContext"})
}

func hasOnly(table any, keys ...string) bool {
	given, _ := table.(map[string]any)
	return len(without(given, keys...)) == 0
}

func (r outline) hasSimpleSettings() bool {
	release := append(deployOnlyKeys(), "name", "namespace", "chart", "chartPath", "version", "values", "labels", "needs", "installed", "condition",
		"inherit", "suppressDiff")
	state := []string{
		"filepath", "helmBinary", "kustomizeBinary", "releases", "repositories", "environments", "values", "renderedvalues", "bases", "helmfiles",
		"templates", "commonLabels", "helmDefaults",
	}
	return hasOnly(r.all, release...) && hasOnly(r.state.all, state...) &&
		hasOnly(r.state.all["helmDefaults"], append(deployOnlyKeys(), "skipDeps", "skipRefresh")...) &&
		os.Getenv("HELMFILE_KUBE_CONTEXT") == ""
}

// simple returns the release as `helmfile diff` would pass it to Helm, if it is a simple one.
func (o Options) simple(r outline) (_ source.Release, isSimple bool) {
	if !r.hasSimpleSettings() || r.runsPrograms(r.state) {
		return source.Release{}, false
	}
	release := r.named(r.state)
	release.Environment = r.environment
	if r.Version != "" {
		release.Args = append(release.Args, "--version", r.Version)
	}
	release.Args = slices.Concat(release.Args, r.upgradeFlags(r.state), []string{"--reset-values"})
	isSimple = o.findChart(r, &release)
	for i := 0; isSimple && i < len(r.Values); i++ {
		path := o.plainValues(r.state, r.Values[i])
		// --values is a list in CSV.
		release.Args, isSimple = append(release.Args, "--values", path), path != "" && !strings.ContainsAny(path, `,"`)
	}
	if isSimple {
		o.noteResolved(r.state, r.release, release.Args)
		release = o.asSynced(r.state, r.release, release)
	}
	return release, isSimple
}

var errNotSimple = errors.New("a release takes helmfile to work out")

// allSimple is for a plan against a cluster, where it is helmfile that builds the dependencies of a chart on disk.
func (o Options) allSimple(states []state) ([]source.Release, error) {
	if o.NeedsKubeVersion {
		return nil, errNotSimple
	}
	releases, err := withNeeds(states, len(o.Selectors) > 0, func(s state, r release) (_ source.Release, planned bool, _ error) {
		if r.absent() || !r.enabled(s) {
			return r.named(s), r.enabled(s), nil
		}
		simple, isSimple := o.simple(outline{release: r, state: s})
		if !isSimple || (simple.BuildsDependencies && !hasNothingToBuild(simple.Chart)) {
			return simple, false, errNotSimple
		}
		simple.BuildsDependencies = false
		return simple, true, nil
	})
	if err == nil && len(releases) == 0 {
		return nil, errNotSimple
	}
	return releases, err
}

// findChart reports false for a chart that takes helmfile to fetch, or repositories that it must add first.
func (o Options) findChart(r outline, release *source.Release) bool {
	repositories := r.repositories(r.state)
	if release.Chart = r.localChart(r.state); release.Chart != "" {
		release.BuildsDependencies = !o.SkipDeps && !r.state.Defaults.SkipDeps
		return len(repositories) == 0
	}
	if len(repositories) != 1 || !repositories[0].open() || !o.addsRepository(r) {
		return false
	}
	release.Chart = strings.TrimPrefix(r.Chart, repositories[0].Name+"/")
	release.Args = append(release.Args, "--repo", repositories[0].URL)
	return !exists(release.Chart) && !exists(r.state.path(release.Chart))
}

// plainValues returns the file that holds an entry of values, or nothing if helmfile would do more than copy that.
func (o Options) plainValues(s state, entry any) string {
	name, isName := entry.(string)
	if isName {
		if !exists(s.path(name)) || isEvaluated(s.path(name)) {
			return ""
		}
		return s.path(name)
	}
	_, isTable := entry.(map[string]any)
	text, err := yaml.Marshal(entry)
	if !isTable || err != nil || goesToVals(text) {
		return ""
	}
	path, err := o.privateValues([]byte(o.Base.AsDeployed(string(text))))
	if err != nil {
		return ""
	}
	return path
}
