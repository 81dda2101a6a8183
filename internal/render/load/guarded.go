package load

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
)

type folderKey struct{ path, writtenIn string }

func (l *Loader) folder(path, writtenIn string) (*chartdir.Chart, error) {
	return l.folders.Get(folderKey{path, writtenIn}, func() (*chartdir.Chart, error) { return chartdir.Open(l.settings.Guard, path, writtenIn) })
}

// guardedChart loads a chart that may be a stranger's, if the run has a guard.
func (l *Loader) guardedChart(in helm.Invocation, source helm.Source, origin Origin) (*helm.Chart, error) {
	guard := l.settings.Guard
	if guard == nil {
		return l.chartInPlace(in, source)
	}
	path := l.filesOf(in.Dir, Origin{}).chartPath(source)
	load := l.chartInPlace
	var folder *chartdir.Chart
	if path != "" {
		var err error
		if folder, err = l.folder(path, origin.WrittenIn); err != nil {
			return nil, blame.OnFiles(err)
		}
		load = onDisk{Loader: l, folder: folder, origin: origin}.load
	}
	chart, err := load(in, source)
	if err != nil {
		return nil, err
	}
	if folder != nil {
		err = folder.CheckTracked()
	}
	writtenIn := cmp.Or(origin.WrittenIn, path, ".")
	return chart, cmp.Or(err, chart.CheckSchemaFiles(func(path string) error { return guard.Check(path, writtenIn) }))
}

// onDisk is a guarded chart in a folder or an archive.
type onDisk struct {
	*Loader
	folder *chartdir.Chart
	origin Origin
}

// load leaves the checkout as it is under --base: subcharts are then fetched into a copy.
func (d onDisk) load(in helm.Invocation, source helm.Source) (*helm.Chart, error) {
	if err := d.folder.CheckPointers(); err != nil {
		return nil, err
	}
	stale := d.origin.BuildsDependencies && d.folder.Stale()
	if stale || d.folder.HoldsGit {
		return d.loadCopy(in, source)
	}
	asItIs := source
	asItIs.DependencyUpdate = false
	chart, err := helm.Load(d.sdk(in), in, asItIs)
	switch {
	case !errors.Is(err, helm.ErrDependencies):
		return chart, blame.OnFiles(err)
	case d.Base() != nil || d.origin.inCopy:
		return d.loadCopy(in, source)
	case !source.DependencyUpdate:
		return nil, err
	}
	if err := d.folder.CheckDependencies(); err != nil {
		return nil, err
	}
	return d.chartInPlace(in, source)
}

func (d onDisk) loadCopy(in helm.Invocation, source helm.Source) (*helm.Chart, error) {
	private, err := os.MkdirTemp("", "diff2-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(private)
	if source.Chart, err = d.folder.Copy(private, d.origin.BuildsDependencies); err != nil {
		return nil, err
	}
	atBase := d.origin.Base != nil
	if atBase {
		// The head's own plan tells of what is wrong with its chart.
		if head, unreadable := d.Loader.folder(d.origin.Base.Working(d.folder.Path), ""); unreadable == nil {
			if err := head.Lend(d.folder, source.Chart, d.origin.BuildsDependencies); err != nil {
				return nil, err
			}
		}
	}
	if _, err := d.folder.CopyAbsoluteDependencies(source.Chart); err != nil {
		return nil, blame.OnFiles(err)
	}
	updates := source.DependencyUpdate
	source.DependencyUpdate = false
	chart, err := helm.Load(d.sdk(in), in, source)
	fetches := updates || d.Base() != nil
	if !errors.Is(err, helm.ErrDependencies) || !fetches {
		return chart, blame.OnFiles(err)
	}
	if err := cmp.Or(d.folder.CheckDependencies(), d.folder.CopyDependencies(private)); err != nil {
		return nil, blame.OnFiles(err)
	}
	source.DependencyUpdate, source.FromLock = true, source.FromLock || atBase || !updates
	if err := d.buildNested(in, source, private); err != nil {
		return nil, err
	}
	chart, err = d.chartInPlace(in, source)
	if atBase && updates && err != nil {
		// --dependency-update passes over a lock that is out of date.
		source.FromLock = false
		chart, err = d.chartInPlace(in, source)
	}
	if err != nil {
		return nil, d.blamed(err)
	}
	// Helm has packed those from the working tree.
	if copied, err := d.folder.CopyAbsoluteDependencies(source.Chart); !copied || err != nil {
		return chart, err
	}
	return helm.Load(d.sdk(in), in, source)
}

// buildNested fetches the subcharts of the chart's local dependencies into their copies, if the deployer does.
func (d onDisk) buildNested(in helm.Invocation, source helm.Source, private string) error {
	if !d.origin.BuildsNested {
		return nil
	}
	copies, err := d.folder.Nested(private)
	if err != nil {
		return blame.OnFiles(err)
	}
	for _, source.Chart = range copies {
		if _, err := d.chartInPlace(in, source); err != nil {
			return fmt.Errorf("its dependency %s: %w", filepath.Base(source.Chart), err)
		}
	}
	return nil
}

// blamed marks the error of a fetch of subcharts, if no server can be its cause.
func (d onDisk) blamed(err error) error {
	needsServer := slices.ContainsFunc(d.folder.Dependencies, func(dependency chartdir.Dependency) bool {
		return dependency.Repository != "" && !strings.HasPrefix(dependency.Repository, "file://")
	})
	// Helm has no type for this.
	if hasStaleLock := strings.Contains(err.Error(), "is out of sync with the dependencies file"); hasStaleLock || !needsServer {
		return blame.OnFiles(err)
	}
	return err
}
