package checkout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// Guard keeps a pull request from reading the job's files. It judges each link that lies in a repository, and each
// path that is written in one. A nil Guard allows all. It is safe for concurrent use.
type Guard struct {
	// TrackedOnly also refuses the files that git does not track.
	TrackedOnly bool
	// Base is set before any path is judged, if there is one.
	Base *Base

	own     sync.Map
	roots   memo.Map[string, string]
	tracked memo.Map[string, map[string]bool]
}

// RefusedError says that a link or a written path leads where a pull request may not look.
type RefusedError struct {
	// Name is the link or the path, as it counts from the top of the repository.
	Name   string
	IsLink bool
	Reason Reason
}

// Reason is why a path is refused.
type Reason string

// The reasons.
const (
	Leaves    Reason = "leaves the repository"
	EntersGit Reason = "enters .git"
	Untracked Reason = "leads to a file that git does not track"
)

func (e *RefusedError) Error() string {
	what := "path"
	if e.IsLink {
		what = "link"
	}
	return fmt.Sprintf("refused the %s %s, which %s: a pull request may read only its own files; commit the file, or do without it", what, e.Name, e.Reason)
}

// Unwrap says that the deployer may well read it.
func (e *RefusedError) Unwrap() error { return blame.OnAccess(errors.New(string(e.Reason))) }

// Own marks a folder that the job has filled, whose files are read as they are.
func (g *Guard) Own(dir string) {
	if g != nil {
		g.own.Store(physical(dir), true)
	}
}

// Check judges a path. writtenIn is the folder of the file that names it, and empty for the command line.
func (g *Guard) Check(path, writtenIn string) error {
	if g == nil {
		return nil
	}
	_, err := g.reach(path, writtenIn)
	return err
}

func (g *Guard) reach(path, writtenIn string) (place, error) {
	at, err := g.follow(place{path: physical(".")}, path)
	if err != nil {
		return at, err
	}
	if writtenIn != "" && at.bound == nil {
		if root := g.rootOf(physical(writtenIn)); root != "" {
			at.bound = &bound{root: root, name: g.named(root, path)}
		}
	}
	return at, g.judge(at)
}

// named spells a path for a message.
func (g *Guard) named(root, path string) string {
	absolute, _ := filepath.Abs(path)
	if relative, inside := entered(root, absolute); inside {
		return relative
	}
	if relative, err := filepath.Rel(root, absolute); err == nil && Within(filepath.Dir(root), absolute) {
		return relative
	}
	return absolute
}

func (g *Guard) judge(at place) error {
	if at.bound == nil || g.isOwn(at.path) {
		return nil
	}
	refused := &RefusedError{Name: at.bound.name, IsLink: at.bound.isLink}
	relative, inside := below(at.bound.root, at.path)
	if !inside && g.Base != nil && at.bound.root == g.Base.root {
		relative, inside = below(g.Base.working, at.path)
	}
	switch {
	case !inside:
		refused.Reason = Leaves
	case entersGit(relative):
		refused.Reason = EntersGit
	default:
		return g.requireTracked(at.path, refused)
	}
	return refused
}

func (g *Guard) requireTracked(path string, refused *RefusedError) error {
	if !g.TrackedOnly {
		return nil
	}
	if info, missing := os.Stat(path); missing == nil && !info.IsDir() {
		if tracked, err := g.Tracks(path); err != nil || tracked {
			return err
		}
		refused.Reason = Untracked
		return refused
	}
	return nil
}

// Tracks reports whether git tracks a file. It has no say about one that is in no repository, or is the job's own.
func (g *Guard) Tracks(path string) (bool, error) {
	dir := physical(filepath.Dir(path))
	root, _ := g.roots.Get(dir, func() (string, error) { return nearestRoot(dir), nil })
	if root == "" || g.isOwn(dir) {
		return true, nil
	}
	tracked, err := g.tracked.Get(root, func() (map[string]bool, error) {
		entries, err := git{dir: root}.entries(context.Background())
		paths := make(map[string]bool, len(entries))
		for _, e := range entries {
			paths[filepath.Join(root, e.path)] = true
		}
		return paths, err
	})
	return tracked[filepath.Join(dir, filepath.Base(path))], err
}

func (g *Guard) isOwn(path string) (own bool) {
	g.own.Range(func(dir, _ any) bool {
		own = Within(fmt.Sprint(dir), path)
		return !own
	})
	return own
}

// rootOf returns the top of the repository that holds a physical path, or nothing if that is the job's own. A
// submodule counts as part of the repository. Without git, the working folder stands for one.
func (g *Guard) rootOf(path string) string {
	here := physical(".")
	roots := []string{nearestRoot(here), nearestRoot(path), here}
	if g.Base != nil {
		roots = append([]string{g.Base.root, g.Base.working}, roots...)
	}
	for _, root := range roots {
		isTop := filepath.Dir(root) == root
		if Within(root, path) && !isTop && !g.isOwn(path) {
			return root
		}
	}
	return ""
}
