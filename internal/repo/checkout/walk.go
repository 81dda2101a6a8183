package checkout

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// place is where a path has led.
type place struct {
	// path has no links in it.
	path string
	// bound is nil unless a link of a repository, or a path that is written in one, has led here.
	bound *bound
	links int
}

// bound is the repository that a path may not leave, with the link or the written path that a refusal names.
type bound struct {
	root, name string
	isLink     bool
}

// The limit of Linux.
const maxLinks = 40

// follow goes along a path as the system does, and judges each link of a repository on the way.
func (g *Guard) follow(at place, path string) (_ place, err error) {
	if filepath.IsAbs(path) {
		volume := filepath.VolumeName(path)
		at.path, path = volume+separator, path[len(volume):]
	}
	for name := range strings.SplitSeq(filepath.FromSlash(path), separator) {
		if at, err = g.step(at, name); err != nil {
			break
		}
	}
	return at, err
}

func (g *Guard) step(from place, name string) (place, error) {
	at := from
	at.path = filepath.Join(from.path, name)
	if g.Base != nil && g.Base.lacking[at.path] != nil {
		return at, g.Base.lacking[at.path]
	}
	target, notLink := os.Readlink(at.path)
	if notLink != nil {
		return at, nil //nolint:nilerr // Whoever reads the file tells of one that is missing.
	}
	if from.links++; from.links > maxLinks {
		return at, fmt.Errorf("the link %s leads in a circle", at.path)
	}
	root := g.rootOf(from.path)
	if root == "" {
		return g.follow(from, target)
	}
	relative, _ := below(root, at.path)
	from.bound = &bound{root: root, name: relative, isLink: true}
	at, err := g.follow(from, target)
	if err != nil {
		return at, err
	}
	return at, g.judge(at)
}

// Visit is told of a file, by its path from the top of a walk.
type Visit func(name string, info fs.FileInfo) error

// Walk goes through a folder, or over one file, as Helm does: it follows links, and passes over what is ignored.
// It judges the folder and each link, and what those lead to.
func (g *Guard) Walk(dir, writtenIn string, ignores func(name string, info fs.FileInfo) bool, visit Visit) error {
	top, err := g.reach(dir, writtenIn)
	if err != nil {
		return err
	}
	info, err := os.Stat(top.path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return visit(".", info)
	}
	return walker{guard: g, ignores: ignores, visit: visit}.folder(top, "", nil)
}

// CheckAll judges a file, or a folder with all that it holds.
func (g *Guard) CheckAll(path, writtenIn string) error {
	if g == nil || !Exists(path) {
		return g.Check(path, writtenIn)
	}
	isGit := func(_ string, info fs.FileInfo) bool { return info.Name() == ".git" }
	return g.Walk(path, writtenIn, isGit, func(name string, _ fs.FileInfo) error {
		if writtenIn == "" {
			return nil
		}
		return g.Check(filepath.Join(path, name), writtenIn)
	})
}

type walker struct {
	guard   *Guard
	ignores func(name string, info fs.FileInfo) bool
	visit   Visit
}

func (w walker) folder(at place, name string, above []string) error {
	if slices.Contains(above, at.path) {
		return fmt.Errorf("the link %s leads in a circle", name)
	}
	if err := w.guard.Base.LackingIn(at.path); err != nil {
		return err
	}
	entries, err := os.ReadDir(at.path)
	for i := 0; err == nil && i < len(entries); i++ {
		err = w.entry(at, path.Join(name, entries[i].Name()), append(above, at.path))
	}
	return err
}

func (w walker) entry(in place, name string, above []string) error {
	info, missing := os.Stat(filepath.Join(in.path, path.Base(name)))
	if missing == nil && w.ignores(name, info) {
		return nil
	}
	at, err := w.guard.step(in, path.Base(name))
	if err == nil && at.bound != nil && at.bound.isLink {
		err = w.guard.judge(at)
	}
	if err = cmp.Or(err, missing); err != nil {
		return err
	}
	if info.IsDir() {
		return w.folder(at, name, above)
	}
	return w.visit(name, info)
}
