// Package chartdir reads a chart on disk without loading it: to judge its links, to tell whether two are the same,
// and to copy it to where subcharts may be fetched into it.
package chartdir

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

// Chart is a chart's folder or archive.
type Chart struct {
	// Path is absolute.
	Path string
	// HoldsGit says that Helm would take a .git for part of the chart. It is not among the files.
	HoldsGit     bool
	Dependencies []Dependency

	guard *checkout.Guard
	files []string
}

// Dependency is a subchart that Chart.yaml lists.
type Dependency struct{ Name, Version, Repository string }

// Open lists the files that Helm would load, if the guard allows them. writtenIn is that of Guard.Check.
func Open(guard *checkout.Guard, dir, writtenIn string) (*Chart, error) {
	dir, err := filepath.Abs(dir)
	if err = cmp.Or(err, guard.Check(dir, writtenIn)); err != nil {
		return nil, err
	}
	c := &Chart{Path: dir, guard: guard}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		c.files = []string{"."}
		return c, err
	}
	if err := cmp.Or(guard.Check(c.file(".helmignore"), ""), guard.Check(c.file("Chart.yaml"), writtenIn)); err != nil {
		return nil, err
	}
	ignores, err := v4.Ignores(dir)
	if err != nil {
		return nil, err
	}
	leftOut := func(name string, info fs.FileInfo) bool {
		if ignores(name, info) {
			return true
		}
		isGit := path.Base(name) == ".git"
		c.HoldsGit = c.HoldsGit || isGit
		return isGit
	}
	err = guard.Walk(dir, writtenIn, leftOut, func(name string, info fs.FileInfo) error {
		// Helm refuses all other files.
		if info.Mode().IsRegular() {
			c.files = append(c.files, name)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	c.Dependencies = DependenciesOf(dir)
	return c, nil
}

func (c *Chart) file(name string) string { return filepath.Join(c.Path, filepath.FromSlash(name)) }

// DependenciesOf returns those that a chart's folder lists. A file that does not parse is left for Helm to refuse.
func DependenciesOf(dir string) []Dependency {
	var listed struct{ Dependencies []Dependency }
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			text, _ := textfile.Read(filepath.Join(dir, name))
			_ = yaml.Unmarshal([]byte(text), &listed)
		}
	}
	return listed.Dependencies
}

// localDependencies opens the folders that the chart names with file://, and those that these name in turn.
func (c *Chart) localDependencies() ([]*Chart, error) {
	charts := []*Chart{c}
	for i := 0; i < len(charts); i++ {
		for _, dependency := range charts[i].Dependencies {
			if !dependency.local() {
				continue
			}
			chart, err := charts[i].openLocal(dependency)
			// Helm packs a dependency as it is, so the folders that this names need not be there.
			if err != nil && i == 0 {
				return nil, err
			}
			if err == nil && !slices.ContainsFunc(charts, func(known *Chart) bool { return known.Path == chart.Path }) {
				charts = append(charts, chart)
			}
		}
	}
	return charts[1:], nil
}

func (c *Chart) openLocal(dependency Dependency) (*Chart, error) {
	dir := strings.TrimPrefix(dependency.Repository, "file://")
	if !filepath.IsAbs(dir) {
		dir = c.file(dir)
	} else if c.isAtBase() {
		dir = c.guard.Base.Path(dir)
	}
	return Open(c.guard, dir, c.Path)
}

func (c *Chart) isAtBase() bool { return c.guard.Base != nil && c.guard.Base.Working(c.Path) != c.Path }

// CheckDependencies judges the folders that a fetch of the subcharts would pack.
func (c *Chart) CheckDependencies() error {
	charts, err := c.localDependencies()
	for _, chart := range charts {
		err = cmp.Or(err, chart.CheckPointers(), chart.CheckTracked())
	}
	return err
}

// CheckPointers refuses a file that Git LFS has not filled in.
func (c *Chart) CheckPointers() (err error) {
	for _, name := range c.files {
		err = cmp.Or(err, c.guard.RefusePointer(c.file(name)))
	}
	return err
}

// CheckTracked refuses a file that the job has left in a repository's chart, where .Files could read it.
func (c *Chart) CheckTracked() error {
	if !c.guard.TrackedOnly {
		return nil
	}
	if tracked, err := c.guard.Tracks(c.file("Chart.yaml")); err != nil || !tracked {
		return err
	}
	for _, name := range c.files {
		if strings.HasPrefix(name, "charts/") || checkout.IsFetched(name) {
			continue
		}
		if err := c.guard.Check(c.file(name), c.Path); err != nil {
			return fmt.Errorf("%w. To leave it out of the chart, add it to .helmignore", err)
		}
	}
	return nil
}

// fetched reports whether the job has got a file with `helm dependency build`, or with a subchart that it has unpacked.
func (c *Chart) fetched(name string) bool {
	if len(c.Dependencies) == 0 {
		return false
	}
	if !checkout.IsFetched(name) {
		i := slices.IndexFunc(c.Dependencies, func(d Dependency) bool { return d.Repository != "" && d.holds(name) })
		if i < 0 {
			return false
		}
		name = path.Join("charts", c.Dependencies[i].Name, "Chart.yaml")
	}
	tracked, err := c.guard.Tracks(c.file(name))
	return err == nil && !tracked
}
