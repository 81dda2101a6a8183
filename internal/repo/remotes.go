package repo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// Remotes holds what both sides share: the stand-ins, and the clones. It is safe for concurrent use.
type Remotes struct {
	standIns standIns
	private  func() (string, error)

	urls      memo.Map[string, []string]
	refs      memo.Map[string, map[string]string]
	clones    memo.Map[cloneKey, *Repository]
	downloads memo.Map[string, string]
	// read holds the names of the checkout's files and folders that either side has read.
	read sync.Map
}

// NewRemotes takes the values of --source. private makes a folder that lasts as long as the run.
func NewRemotes(sources []string, private func() (string, error)) (*Remotes, error) {
	standIns, err := parseStandIns(sources)
	return &Remotes{standIns: standIns, private: private}, err
}

// Side opens the repositories that one side of a pull request names. It is safe for concurrent use.
type Side struct {
	Remotes *Remotes
	// Base is nil for the working tree.
	Base *checkout.Base
	// Own is the repository that holds the path of the command line, and Start that path in it. At the base it may be missing.
	Own   *Repository
	Start string

	guard *checkout.Guard
	// working is the top of the user's checkout, and addresses are those of its remotes.
	working   string
	addresses []string

	folders memo.Map[string, *Repository]
	onDisk  memo.Map[revision, *Repository]
}

type revision struct {
	url string
	ref Ref
}

// Side returns the base, or with none the working tree. The path is that of the command line, in the working tree.
func (r *Remotes) Side(ctx context.Context, guard *checkout.Guard, base *checkout.Base, path string) (*Side, error) {
	path = checkout.Physical(path)
	side := &Side{Remotes: r, Base: base, guard: cmp.Or(guard, &checkout.Guard{}), working: checkout.Root(path)}
	if side.working == "" {
		side.working = rootWithoutGit(path)
	} else {
		urls, err := r.urls.Get(side.working, func() ([]string, error) { return checkout.Remotes(ctx, side.working) })
		if err != nil {
			return nil, fmt.Errorf("cannot list the remotes of this checkout: %w", err)
		}
		for _, url := range urls {
			side.addresses = append(side.addresses, address(url))
		}
	}
	start, err := filepath.Rel(side.working, path)
	side.Own, side.Start = side.folder(side.working), filepath.ToSlash(start)
	return side, err
}

// Below returns a folder of the side's own repository as a repository by itself.
func (s *Side) Below(dir string) *Repository { return s.folder(filepath.Join(s.working, dir)) }

// Scratch returns an empty private folder as a repository, for the caller to fill before it is read.
func (s *Side) Scratch() (*Repository, error) {
	dir, err := s.Remotes.NewFolder()
	return Folder(dir), err
}

// rootWithoutGit lets the working folder stand for the repository, if it holds the path.
func rootWithoutGit(path string) string {
	if here := checkout.Physical("."); checkout.Within(here, path) {
		return here
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return filepath.Dir(path)
	}
	return path
}

// folder returns a folder of the working tree, or one outside it, as this side has it.
func (s *Side) folder(path string) *Repository {
	repository, _ := s.folders.Get(checkout.Physical(path), func() (*Repository, error) {
		repository := &Repository{Root: checkout.Physical(s.Base.Path(path)), guard: s.guard, remotes: s.Remotes}
		if s.Base != nil {
			repository.Commit = s.Base.Commit
		}
		return repository, nil
	})
	return repository
}

// IsOwn reports whether a URL names the checkout: it is one of its remotes, or has the checkout as its stand-in.
func (s *Side) IsOwn(url string) bool {
	if in, rest, found := s.Remotes.standIns.find(url); found && rest == "" {
		if in.URL == "" {
			return checkout.Physical(in.Path) == s.working
		}
		if slices.Contains(s.addresses, address(in.URL)) {
			return true
		}
	}
	return slices.Contains(s.addresses, address(url))
}

// isPlanned reports whether the side's files stand for a Ref of the checkout's own repository. Under --base they do so
// only for the branch that the pull request is merged into.
func (s *Side) isPlanned(ctx context.Context, url string, ref Ref) bool {
	if !ref.isHead() && s.Remotes.pins(ctx, s.working, ref) {
		return false
	}
	hasBranches := !strings.HasPrefix(url, "oci://")
	return s.guard.Base == nil || !hasBranches || s.guard.Base.MergesInto(ctx, ref.branch())
}

// OnDisk returns the repository at a URL if that takes no clone, and else nil. What is cloned is the same for both
// sides, so its URL and its Ref may stand for it among an entry's inputs.
func (s *Side) OnDisk(ctx context.Context, url string, ref Ref) *Repository {
	repository, _ := s.onDisk.Get(revision{url, ref}, func() (*Repository, error) { return s.findOnDisk(ctx, url, ref), nil })
	return repository
}

func (s *Side) findOnDisk(ctx context.Context, url string, ref Ref) *Repository {
	dir := s.working
	if !s.IsOwn(url) {
		if dir = s.standInFor(url).Path; dir == "" {
			return nil
		}
	}
	isBare := checkout.Exists(filepath.Join(dir, "objects")) && checkout.Exists(filepath.Join(dir, "HEAD"))
	switch {
	case isBare:
		return nil
	case !checkout.Exists(filepath.Join(dir, ".git")):
		return s.folder(dir)
	case dir == s.working && s.isPlanned(ctx, url, ref), dir != s.working && ref.isHead():
		return s.folder(dir)
	}
	return nil
}

// Git opens the repository at a URL. The checkout's own is the side that is being read, unless the Ref names a tag, a
// commit, a range or another branch, where the deployer would not see the side's files.
func (s *Side) Git(ctx context.Context, url string, ref Ref) (*Repository, error) {
	if repository := s.OnDisk(ctx, url, ref); repository != nil {
		return repository, nil
	}
	// The checkout may lack tags, and only the server knows all that a range could mean.
	if s.IsOwn(url) && ref.exact() {
		if repository, err := s.Remotes.clone(ctx, s.working, s.Remotes.asOnServer(ctx, s.working, ref)); err == nil {
			return repository, nil
		}
	}
	in := s.standInFor(url)
	from := cmp.Or(in.Path, forGit(cmp.Or(in.URL, url)))
	if in.Path == "" && !IsRemote(from) && !s.IsOwn(url) {
		return nil, blame.OnAccess(fmt.Errorf("refused the repository %s, which is no https or ssh URL; to read it, pass --source %[1]s=PATH", Redacted(url)))
	}
	repository, err := s.Remotes.clone(ctx, from, ref)
	if err != nil {
		return nil, blame.OnAccess(fmt.Errorf("cannot read %s at %s: %s. If you have a copy, pass --source %[1]s=PATH",
			Redacted(url), ref, strings.TrimRight(Redacted(err.Error()), ".")))
	}
	return repository, nil
}

// standInFor returns that of a git repository, or the zero value.
func (s *Side) standInFor(url string) StandIn {
	in, rest, _ := s.Remotes.standIns.find(url)
	switch {
	case in.URL != "":
		in.URL += rest
	case in.Path != "" && checkout.Within(in.Path, filepath.Join(in.Path, rest)):
		in.Path = filepath.Join(in.Path, rest)
	default:
		return StandIn{}
	}
	return in
}

// File returns what stands in for the URL of a file, or else the URL.
func (s *Side) File(url string) string {
	in := s.standInFor(url)
	if in.Path != "" {
		return s.Base.Path(in.Path)
	}
	return cmp.Or(in.URL, url)
}
