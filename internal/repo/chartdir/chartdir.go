// Package chartdir reads a chart on disk without loading it: to judge its links, to tell whether two are the same,
// and to copy it to where subcharts may be fetched into it.
package chartdir

import (
	"bytes"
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
	c.Dependencies = listedIn(dir, "Chart.yaml", "requirements.yaml")
	return c, nil
}

func (c *Chart) file(name string) string { return filepath.Join(c.Path, filepath.FromSlash(name)) }

// listedIn leaves a file that does not parse for Helm to refuse.
func listedIn(dir string, names ...string) []Dependency {
	var listed struct{ Dependencies []Dependency }
	for _, name := range names {
		if data, err := readInto(&bytes.Buffer{}, filepath.Join(dir, name)); err == nil && mayList(data) {
			_ = yaml.Unmarshal(data, &listed)
		}
	}
	return listed.Dependencies
}

// mayList spares most charts a parse. An escape or UTF-16 could hide the word.
func mayList(data []byte) bool {
	return bytes.Contains(data, []byte("dependencies")) || bytes.ContainsAny(data, "\\\x00")
}

// localDependencies opens the folders that the chart names with file://.
func (c *Chart) localDependencies() ([]*Chart, error) {
	var charts []*Chart
	for _, dependency := range c.Dependencies {
		dir, isLocal := strings.CutPrefix(dependency.Repository, "file://")
		if !isLocal {
			continue
		}
		if !filepath.IsAbs(dir) {
			dir = c.file(dir)
		}
		chart, err := Open(c.guard, dir, c.Path)
		if err != nil {
			return nil, err
		}
		charts = append(charts, chart)
	}
	return charts, nil
}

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
