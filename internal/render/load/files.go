package load

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
)

// files finds what the paths of one side of a release name.
type files struct {
	*Loader
	dir    string
	origin Origin
}

func (l *Loader) filesOf(dir string, origin Origin) files {
	return files{Loader: l, dir: dir, origin: origin}
}

func (f files) path(name string) string { return f.origin.Base.Path(inFolder(f.dir, name)) }

func inFolder(dir, name string) string {
	if dir == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// chartPath returns where a chart is on disk, or nothing if it is to be downloaded.
func (f files) chartPath(source helm.Source) string {
	name := strings.TrimSpace(source.Chart)
	if isPath(name) || checkout.Exists(f.path(name)) {
		return f.path(name)
	}
	return ""
}

func isPath(chart string) bool { return filepath.IsAbs(chart) || strings.HasPrefix(chart, ".") }

// atBase makes the chart, the getters and the post-renderer those of the base.
func (f files) atBase(in helm.Invocation, spec side.Spec) (helm.Invocation, side.Spec) {
	if spec.Source.Repo == "" {
		spec.Source.Chart = cmp.Or(f.chartPath(spec.Source), spec.Source.Chart)
	}
	if dir := f.path("."); checkout.Exists(dir) {
		in.Dir = dir
	}
	if renderer := &spec.Options.PostRenderer; strings.ContainsAny(*renderer, `/\`) {
		*renderer = f.path(*renderer)
		if !checkout.Exists(*renderer) {
			*renderer = ""
		}
	}
	return in, spec
}

// read returns a values file. One that the base lacks is empty there.
func (f files) read(name string) ([]byte, error) {
	path, guard := f.path(name), f.settings.Guard
	if err := cmp.Or(guard.Check(path, f.origin.WrittenIn), guard.RefusePointer(path)); err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && f.origin.Base != nil:
		return nil, nil
	case err == nil && !info.Mode().IsRegular():
		// A pipe serves both sides, and can be read once.
		return f.pipes.Get(path, func() ([]byte, error) { return os.ReadFile(path) })
	}
	return os.ReadFile(path)
}

func (f files) admitIfThere(name string) error {
	if path := f.path(name); name != "" && checkout.Exists(path) {
		return f.settings.Guard.Check(path, f.origin.WrittenIn)
	}
	return nil
}
