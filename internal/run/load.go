package run

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
)

// Origin says whose word the paths of a release are.
type Origin struct {
	// WrittenIn is the folder of the file that names them, and empty for the command line.
	WrittenIn string
	// BuildsDependencies says that the deployer runs `helm dependency build` first.
	BuildsDependencies bool

	// atBase says that they are read from the base of the pull request.
	atBase bool
	// inCopy says that missing subcharts are fetched into a copy of the chart, and never into its folder.
	inCopy bool
}

// loadOf reads what a release is rendered from, wherever that is written down.
func (p *Planner) loadOf(ctx context.Context, u Upgrade, known *secrets.Set) (side.Loaded, error) {
	if u.Declared != nil {
		return p.loadDeclared(ctx, u, known)
	}
	return p.load(ctx, u.Target, u.Spec, u.Origin, known)
}

// load reads a chart and its values.
func (p *Planner) load(ctx context.Context, target Target, spec side.Spec, origin Origin, known *secrets.Set) (side.Loaded, error) {
	loaded := side.Loaded{Spec: spec}
	version, err := p.helmVersion(ctx)
	if err != nil {
		return loaded, err
	}
	in, files := p.invocation(version, target), p.filesOf(target, origin)
	if origin.atBase {
		files.moveToBase(&in, &loaded.Spec)
	}
	loaded.Options.Invocation = in
	loaded.Merged, err = spec.Values.Merge(p.sdk(in), in.Files(helm.Disk{Stdin: p.stdin, Read: files.read, Admit: files.admitIfThere}))
	known.AddCredentials(loaded.Merged)
	if err != nil {
		return loaded, err
	}
	if loaded.Chart, err = p.chart(in, loaded.Source, origin); err == nil {
		known.AddPublic(loaded.Chart.OwnTexts()...)
	}
	return loaded, err
}

// files finds what the paths of one side of a release name.
type files struct {
	*Planner
	dir    string
	origin Origin
	// base is nil for the working tree.
	base *checkout.Base
}

func (p *Planner) filesOf(target Target, origin Origin) files {
	f := files{Planner: p, dir: target.Dir, origin: origin}
	if origin.atBase {
		f.base = p.base()
	}
	return f
}

// base is nil without --base.
func (p *Planner) base() *checkout.Base {
	if p.environment.Guard == nil {
		return nil
	}
	return p.environment.Guard.Base
}

func (f files) path(name string) string { return f.base.Path(inFolder(f.dir, name)) }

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

// moveToBase makes the chart, the getters and the post-renderer those of the base.
func (f files) moveToBase(in *helm.Invocation, spec *side.Spec) {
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
}

// read returns a values file. One that the base lacks is empty there.
func (f files) read(name string) ([]byte, error) {
	path, guard := f.path(name), f.environment.Guard
	if err := cmp.Or(guard.Check(path, f.origin.WrittenIn), guard.RefusePointer(path)); err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && f.origin.atBase:
		return nil, nil
	case err == nil && !info.Mode().IsRegular():
		// A pipe serves both sides, and can be read once.
		return f.pipes.Get(path, func() ([]byte, error) { return os.ReadFile(path) })
	}
	return os.ReadFile(path)
}

func (f files) admitIfThere(name string) error {
	if path := f.path(name); name != "" && checkout.Exists(path) {
		return f.environment.Guard.Check(path, f.origin.WrittenIn)
	}
	return nil
}
