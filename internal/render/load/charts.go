package load

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// chartKey is all that decides which chart a source names.
type chartKey struct {
	source   helm.Source
	settings helm.Settings
	dir      string
	origin   Origin
}

func (l *Loader) chart(in helm.Invocation, source helm.Source, origin Origin) (*helm.Chart, error) {
	key := chartKey{source: source, settings: in.Settings}
	if l.settings.Guard != nil {
		key.origin = origin
	}
	if !filepath.IsAbs(source.Chart) {
		key.dir = in.Dir
	}
	return l.charts.Get(key, func() (*helm.Chart, error) {
		chart, err := l.guardedChart(in, source, origin)
		if err != nil {
			return nil, fmt.Errorf("cannot load the chart %s: %w", source.Chart, err)
		}
		return chart, nil
	})
}

// chartInPlace loads a chart as Helm does.
func (l *Loader) chartInPlace(in helm.Invocation, source helm.Source) (*helm.Chart, error) {
	if updatesFolder(source) {
		defer l.lockFolders()()
	}
	return helm.Load(l.sdk(in), in, source)
}

func updatesFolder(source helm.Source) bool {
	if !source.DependencyUpdate {
		return false
	}
	info, err := os.Stat(source.Chart)
	return err == nil && info.IsDir()
}

// lockFolders keeps apart all that write into charts' folders, also in the runs that helmfile starts side by
// side. There is one lock, as one folder may be the dependency of another.
func (l *Loader) lockFolders() (unlock func()) {
	if dir := l.settings.CacheDir; dir != "" && os.MkdirAll(dir, 0o700) == nil {
		if unlock, err := lockedfile.MutexAt(filepath.Join(dir, "dependency-update.lock")).Lock(); err == nil {
			return unlock
		}
	}
	l.updating.Lock()
	return l.updating.Unlock
}

// UpdatesFolder reports whether loading the input may write into its chart's folder, for --dependency-update.
func (i Input) UpdatesFolder() bool { return updatesFolder(i.Source) }

// UpdateFolder fetches the subcharts that the input's chart lacks. Load tells of a failure.
func (l *Loader) UpdateFolder(by Helm, input Input) {
	_, _ = l.chart(l.invocation(by), input.Source, input.Origin) // The chart is kept, and so is its error.
}
