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
		err = cmp.Or(err, chart.copyAsBuilt(chart.mirror(into), nil))
	}
	return err
}

// copyAsBuilt gives a dependency of the base's chart the subcharts that the job has built into the working tree's, as
// Helm fetches none for a dependency. above holds the paths of the charts that are being made of this one.
func (c *Chart) copyAsBuilt(to string, above []string) error {
	if err := c.copyFiles(c.files, to); err != nil || c.guard.Base == nil || slices.Contains(above, c.Path) {
		return err
	}
	head, unreadable := Open(c.guard, c.guard.Base.Working(c.Path), "")
	if unreadable != nil || head.Path == c.Path {
		return nil //nolint:nilerr // The head's own plan tells of what is wrong with it.
	}
	for _, dependency := range c.Missing() {
		if !dependency.local() || !slices.ContainsFunc(head.files, dependency.holds) {
			continue
		}
		inner, err := c.openLocal(dependency)
		if err == nil {
			err = inner.copyAsBuilt(filepath.Join(to, "charts", dependency.Name), append(above, c.Path))
		}
		if err != nil {
			return err
		}
	}
	return head.Lend(c, to, false)
}

// CopyAbsoluteDependencies gives a copy of the base's chart those that it lacks and names by absolute paths, in place of
// what Helm makes of these paths, which lead to the working tree. It reports whether there are any.
func (c *Chart) CopyAbsoluteDependencies(copied string) (found bool, _ error) {
	for _, dependency := range c.Missing() {
		if !c.isAtBase() || !dependency.local() || !filepath.IsAbs(strings.TrimPrefix(dependency.Repository, "file://")) {
			continue
		}
		inner, err := c.openLocal(dependency)
		if err != nil {
			return false, err
		}
		subcharts, _ := os.ReadDir(filepath.Join(copied, "charts")) // It may have none.
		for _, subchart := range subcharts {
			if dependency.holds("charts/" + subchart.Name()) {
				err = cmp.Or(err, os.Remove(filepath.Join(copied, "charts", subchart.Name())))
			}
		}
		if err = cmp.Or(err, inner.copyAsBuilt(filepath.Join(copied, "charts", filepath.Base(inner.Path)), []string{c.Path})); err != nil {
			return false, err
		}
		found = true
	}
	return found, nil
}

// HasAny reports whether the test holds for the path of a file of the chart, or of a folder that it depends on.
func (c *Chart) HasAny(test func(path string) bool) bool {
	charts, _ := c.localDependencies() // Whoever loads the chart tells of that.
	return slices.ContainsFunc(append(charts, c), func(chart *Chart) bool {
		return slices.ContainsFunc(chart.files, func(name string) bool { return test(chart.file(name)) })
	})
}

// CopyWithout is Copy and CopyDependencies, without some files.
func (c *Chart) CopyWithout(into string, isLeftOut func(path string) bool) (string, error) {
	charts, err := c.localDependencies()
	for _, chart := range append(charts, c) {
		kept := slices.DeleteFunc(slices.Clone(chart.files), func(name string) bool { return isLeftOut(chart.file(name)) })
		err = cmp.Or(err, os.MkdirAll(chart.mirror(into), 0o700), chart.copyFiles(kept, chart.mirror(into)))
	}
	return c.mirror(into), err
}

// Lend gives a copy of the base's chart the subcharts that the job has downloaded for this one, if both ask for
// the same: a lock that pins a range is another request. The base may have no way to download them. afresh is that of Copy.
func (c *Chart) Lend(base *Chart, copied string, afresh bool) error {
	if !slices.Equal(c.Dependencies, base.Dependencies) {
		return nil
	}
	for _, name := range []string{"Chart.lock", "requirements.lock"} {
		locked, missing := os.ReadFile(base.file(name))
		if own, _ := os.ReadFile(c.file(name)); missing == nil && !bytes.Equal(own, locked) {
			return nil
		}
		if isNewLock := missing != nil && slices.Contains(c.files, name) && !c.fetched(name); isNewLock && slices.ContainsFunc(c.Dependencies, Dependency.isRange) {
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
