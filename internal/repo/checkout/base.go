package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Base is the merge base of a pull request, in a private folder. Where there is none, a nil Base stands for the
// working tree.
type Base struct {
	// Ref is what the user has named, and Commit its merge base with HEAD.
	Ref, Commit string
	// root is the private folder, and working the top of the user's checkout.
	root, working string
	// linked holds the paths that git ignores, and for which the base has a link to the working tree's in place of a copy.
	linked []string
	// submodules holds the commit of each of the base's, by its path from the top.
	submodules map[string]string
	// lacking says, for each path of either side that is in git and not on disk, how to get it. incomplete says the
	// same for each folder that a sparse checkout has only in part.
	lacking, incomplete map[string]error
}

// Open puts the merge base of ref and HEAD into a folder that does not exist yet. The repository is that of the
// working folder, unless the path that the user names lies in another.
func Open(ctx context.Context, named, ref, into string) (*Base, error) {
	if err := RefusePipe(named); err != nil {
		return nil, err
	}
	working := nearestRoot(physical("."))
	if _, inside := entered(working, named); !inside && Exists(named) {
		working = cmp.Or(nearestRoot(physical(named)), working)
	}
	if working == "" {
		return nil, errors.New("--base needs a git repository, and this folder is in none; run it in a clone")
	}
	commit, err := git{dir: working}.mergeBase(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("--base: %w", err)
	}
	return (&Base{Ref: ref, working: working}).at(ctx, commit, into)
}

// Earlier puts the commit's first parent into a folder that does not exist yet. It returns nil where history starts.
func (b *Base) Earlier(ctx context.Context, into string) (*Base, error) {
	parent, err := git{dir: b.working}.firstParent(ctx, b.Commit)
	if parent == "" {
		return nil, err
	}
	return b.at(ctx, parent, into)
}

// at returns another commit as the base of the same pull request.
func (b *Base) at(ctx context.Context, commit, into string) (*Base, error) {
	other := &Base{
		Ref: b.Ref, Commit: commit, root: physical(into), working: b.working,
		submodules: map[string]string{}, lacking: map[string]error{}, incomplete: map[string]error{},
	}
	store, err := storeOf(ctx, b.working)
	if err == nil {
		err = other.export(ctx, store, ".", commit)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot check out the base %s: %w", commit, err)
	}
	return other, other.findLacking(ctx, ".")
}

// Path returns where the base has a path of either side. What lies outside the repository is the job's own and serves
// both sides.
func (b *Base) Path(path string) string {
	if b == nil {
		return path
	}
	relative, inside := b.relative(path)
	if !inside {
		path, _ = filepath.Abs(path)
		return path
	}
	if inWorking := filepath.Join(b.working, relative); b.Links(inWorking) {
		return inWorking
	}
	return filepath.Join(b.root, relative)
}

// Working returns where the working tree has a path of the base.
func (b *Base) Working(path string) string {
	if relative, inside := below(b.root, path); inside {
		return filepath.Join(b.working, relative)
	}
	return path
}

func (b *Base) relative(path string) (string, bool) {
	if relative, inside := entered(b.root, path); inside {
		return relative, true
	}
	return entered(b.working, path)
}

// Plain returns a text with the paths of both sides as they count from the top of the repository.
func (b *Base) Plain(text string) string {
	if b == nil {
		return text
	}
	return strings.NewReplacer(b.root+separator, "", b.working+separator, "", b.root, ".", b.working, ".").Replace(text)
}
