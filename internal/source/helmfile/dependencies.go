package helmfile

import (
	"path/filepath"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
)

// hasNothingToBuild reports whether `helm dependency build` would pass and do nothing. helmfile starts that for each release
// with a chart on disk, which takes longer than the release's plan.
func hasNothingToBuild(dir string) bool {
	has := func(name string) bool { return exists(filepath.Join(dir, name)) }
	if slices.ContainsFunc([]string{"Chart.lock", "requirements.yaml", "requirements.lock"}, has) {
		return false
	}
	return has("Chart.yaml") && len(chartdir.DependenciesOf(dir)) == 0
}

// mayFetch is false only where --skip-deps makes no difference.
func (s state) mayFetch() bool {
	return len(s.Repositories) > 0 || len(s.Hooks) > 0 || slices.ContainsFunc(s.Releases, func(r release) bool {
		chart := r.localChart(s)
		return chart == "" || len(r.Hooks)+len(r.Dependencies) > 0 || !hasNothingToBuild(chart)
	})
}
