package checkout

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// changes tells in which paths a commit and the working tree may differ. Paths count from the top.
type changes struct {
	// files are those of the commit, sorted by path.
	files []entry
	// differs holds what is not sure to be the same, with all that lies in it. above holds the folders over that.
	differs, above map[string]bool
	// committed holds the commit's files and folders.
	committed map[string]bool
	// hasUntracked counts those that git ignores too.
	hasUntracked  bool
	sharesNothing bool
}

// changesSince takes for the same only a plain file that the index has as the commit does, and that git has just
// held against the disk. So untracked and ignored files differ, and so do links, submodules, conflicts, and what is
// marked assume-unchanged or skip-worktree.
func (g git) changesSince(ctx context.Context, commit string) (*changes, error) {
	var committed, working []string
	err := parallel.All(
		func() (err error) {
			committed, err = g.list(ctx, "ls-tree", "-r", "-z", commit)
			return err
		},
		func() (err error) {
			working, err = g.list(ctx, "-c", "core.trustctime=true", "-c", "core.checkStat=default", "-c", "core.ignoreCase=false",
				"ls-files", "-z", "-v", "--stage", "--modified", "--others", "--directory", "--no-empty-directory")
			return err
		})
	c := &changes{differs: map[string]bool{}, above: map[string]bool{".": true}}
	indexed := make(map[string]string, len(working))
	for _, line := range working {
		if untracked, found := strings.CutPrefix(line, "? "); found {
			c.add(filepath.Clean(untracked))
			c.hasUntracked = true
			continue
		}
		head, path, _ := strings.Cut(line, "\t")
		// The tag, the mode, the object and the stage. A file that is modified comes again, with another tag.
		if fields := strings.Fields(head); fields[0] == "H" && isPlain(fields[1]) {
			indexed[filepath.FromSlash(path)] = fields[2]
		} else {
			c.add(filepath.FromSlash(path))
		}
	}
	c.files, c.committed = make([]entry, 0, len(committed)), make(map[string]bool, 2*len(committed))
	for _, line := range committed {
		head, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head)
		e := entry{path: filepath.FromSlash(path), object: fields[2], mode: fields[0]}
		if !isPlain(e.mode) || indexed[e.path] != e.object {
			c.add(e.path)
		}
		c.files = append(c.files, e)
		delete(indexed, e.path)
		for at := e.path; at != "" && !c.committed[at]; at = parent(at) {
			c.committed[at] = true
		}
	}
	for added := range indexed {
		c.add(added)
	}
	slices.SortFunc(c.files, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	// Other attributes make other files of the same objects.
	c.sharesNothing = slices.ContainsFunc(slices.Collect(maps.Keys(c.differs)), func(path string) bool { return filepath.Base(path) == ".gitattributes" })
	return c, err
}

func isPlain(mode string) bool { return strings.HasPrefix(mode, "100") }

func (c *changes) add(path string) {
	c.differs[path] = true
	for dir := filepath.Dir(path); !c.above[dir]; dir = filepath.Dir(dir) {
		c.above[dir] = true
	}
}

// same reports whether both sides have the same file at a clean path, or the same folder with all that it holds. With
// no changes known, none is.
func (c *changes) same(path string) bool {
	if c == nil || c.sharesNothing || c.above[path] {
		return false
	}
	for at := path; at != ""; at = parent(at) {
		if c.differs[at] {
			return false
		}
	}
	return c.committed[path]
}

// parent is filepath.Dir for a clean path, and returns nothing for the top.
func parent(path string) string { return path[:max(0, strings.LastIndex(path, separator))] }

// below returns the commit's file at a path, or those in the folder there.
func (c *changes) below(path string) []entry {
	find := func(path string) (int, bool) {
		return slices.BinarySearchFunc(c.files, path, func(e entry, path string) int { return strings.Compare(e.path, path) })
	}
	if path == "." {
		return c.files
	}
	if at, isFile := find(path); isFile {
		return c.files[at : at+1]
	}
	start, _ := find(path + separator)
	end, _ := find(path + string(filepath.Separator+1))
	return c.files[start:end]
}
