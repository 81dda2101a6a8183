package run

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
)

// chartKey is all that decides which chart a source names.
type chartKey struct {
	source   helm.Source
	settings helm.Settings
	dir      string
	origin   Origin
}

func (p *Planner) chart(in helm.Invocation, source helm.Source, origin Origin) (*helm.Chart, error) {
	key := chartKey{source: source, settings: in.Settings}
	if p.environment.Guard != nil {
		key.origin = origin
	}
	if !filepath.IsAbs(source.Chart) {
		key.dir = in.Dir
	}
	return p.charts.Get(key, func() (*helm.Chart, error) {
		chart, err := p.guardedChart(in, source, origin)
		if err != nil {
			return nil, fmt.Errorf("cannot load the chart %s: %w", source.Chart, err)
		}
		return chart, nil
	})
}

// chartInPlace loads a chart as Helm does.
func (p *Planner) chartInPlace(in helm.Invocation, source helm.Source) (*helm.Chart, error) {
	if updatesFolder(source) {
		defer p.lockFolders()()
	}
	return helm.Load(p.sdk(in), in, source)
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
func (p *Planner) lockFolders() (unlock func()) {
	if dir := p.environment.CacheDir; dir != "" && os.MkdirAll(dir, 0o700) == nil {
		if unlock, err := lockedfile.MutexAt(filepath.Join(dir, "dependency-update.lock")).Lock(); err == nil {
			return unlock
		}
	}
	p.updating.Lock()
	return p.updating.Unlock
}

// updateFolders fetches the missing subcharts of a batch before any release reads a folder, so that what
// each finds there does not hang on which is the quicker.
func (p *Planner) updateFolders(ctx context.Context, b batch) {
	for _, i := range b.order {
		member := b.members[i]
		if member.Absent || !updatesFolder(member.Spec.Source) {
			continue
		}
		// The chart is kept, and so is its error, which the member's own plan reports.
		_, _ = deadline.Within(ctx, member.Timeout, func(ctx context.Context) (*helm.Chart, error) {
			version, err := p.helmVersion(ctx)
			if err != nil {
				return nil, err
			}
			return p.chart(p.invocation(version, member.Target), member.Spec.Source, member.Origin)
		})
	}
}
