package chartdir

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/wholefile"
)

// Stale reports whether `helm dependency build` may replace an archive that the chart has.
func (c *Chart) Stale() bool { return slices.ContainsFunc(c.files, c.replaced) }

func (c *Chart) replaced(name string) bool {
	packsAnew := func(d Dependency) bool { return d.local() && d.holds(name) }
	return filepath.Ext(name) == ".tgz" && (c.fetched(name) || slices.ContainsFunc(c.Dependencies, packsAnew))
}

// Copy puts the chart below an empty folder, and returns its place there. afresh leaves out the archives that a build
// replaces.
func (c *Chart) Copy(into string, afresh bool) (string, error) {
	names := c.files
	if afresh {
		names = slices.DeleteFunc(slices.Clone(names), c.replaced)
	}
	return c.mirror(into), c.copyFiles(names, c.mirror(into))
}

// CopyDependencies puts the folders that the chart depends on where its copy looks for them.
func (c *Chart) CopyDependencies(into string) error {
	charts, err := c.localDependencies()
	for _, chart := range charts {
		err = cmp.Or(err, chart.copyFiles(chart.files, chart.mirror(into)))
	}
	return err
}

// Lend gives a copy of the base's chart the subcharts that the job has downloaded for this one, if both ask for
// the same. The base may have no way to download them. afresh is that of Copy.
func (c *Chart) Lend(base *Chart, copied string, afresh bool) error {
	if !slices.Equal(c.Dependencies, base.Dependencies) {
		return nil
	}
	for _, name := range []string{"Chart.lock", "requirements.lock"} {
		locked, missing := os.ReadFile(base.file(name))
		if own, _ := os.ReadFile(c.file(name)); missing == nil && !bytes.Equal(own, locked) {
			return nil
		}
	}
	return c.copyFiles(slices.DeleteFunc(slices.Clone(c.files), func(name string) bool {
		if afresh && c.replaced(name) {
			return true
		}
		lacking := slices.ContainsFunc(base.Dependencies, func(d Dependency) bool { return d.holds(name) && base.mustDownload(d) })
		if !lacking {
			return true
		}
		tracked, _ := c.guard.Tracks(c.file(name))
		return tracked
	}), copied)
}

func (c *Chart) mirror(into string) string {
	return filepath.Join(into, strings.TrimPrefix(c.Path, filepath.VolumeName(c.Path)))
}

func (c *Chart) copyFiles(names []string, to string) error {
	for _, name := range names {
		path := filepath.Join(to, filepath.FromSlash(name))
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), wholefile.Copy(c.file(name), path)); err != nil {
			return err
		}
	}
	return nil
}
